[
  (block) (members) (clauses) (arms) (variants) (phrases) (movement_lines)
  (parameters) (arguments) (list) (parenthesised)
] @fold
