vim.filetype.add({ extension = { rules = "turnwright" } })

vim.lsp.config("turnwright", {
  cmd = { "turnwright", "lsp" },
  filetypes = { "turnwright" },
  -- The repository comes first, so that a rename reaches all of its packs.
  root_markers = { ".git", "turnwright.toml" },
})
vim.lsp.enable("turnwright")
