; Each has two captures: the first is for Helix, and the second for nvim-treesitter.

[
  (block) (members) (clauses) (arms) (variants) (phrases) (movement_lines)
  (parameters) (arguments) (list) (parenthesised)
] @indent @indent.begin

[")" "]" "}"] @outdent @indent.branch
