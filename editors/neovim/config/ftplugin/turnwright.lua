vim.bo.commentstring = "// %s"
vim.bo.comments = ":///,://"
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.bo.smartindent = true
vim.bo.cinwords = ""

-- Without the parser, the server's semantic tokens give the colours.
if vim.treesitter.language.add("turnwright") then
  vim.treesitter.start()
end
