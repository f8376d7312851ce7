-- Uses the real server and parser as an author would. `.ci/editors` runs it in a new pack, with `config/` installed.

local function equal(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect({ found = found, expected = expected }))
end

local function await(what, is_done)
  assert(vim.wait(20000, is_done, 10), "waited in vain for " .. what)
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local function go_to(pattern)
  vim.cmd("normal! gg")
  assert(vim.fn.search(pattern, "c") > 0, pattern .. " is not in the file")
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
  -- Given buffer 0, Neovim would ask before it has sent the latest edit.
  local reply = client:request_sync(method, position, 20000, vim.api.nvim_get_current_buf())
  return assert(reply.result, vim.inspect(reply))
end

local function colour_at(pattern)
  go_to(pattern)
  vim.treesitter.get_parser():parse()
  local captures = vim.treesitter.get_captures_at_cursor()
  return captures[#captures]
end

vim.cmd.edit("game.rules")
await("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
local original = lines()

-- Colours, folds and indents
equal(colour_at("costs"), "keyword")
equal(colour_at("2d4"), "constant.numeric")
equal(colour_at([[{\zssource}]]), "variable")
vim.wo.foldmethod, vim.wo.foldexpr, vim.wo.foldlevel = "expr", "v:lua.vim.treesitter.foldexpr()", 99
go_to("costs")
await("folds", function() return vim.fn.foldlevel(".") == 2 end)
assert(vim.treesitter.query.get("turnwright", "indents"))

-- Diagnostics, placed after characters of several bytes, and their quick fix
vim.cmd([[%s/event.amount \/= 2/say "é🎲 {event.amuont}"/]])
await("a diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
local mistake = vim.diagnostic.get(0)[1]
equal(lines()[mistake.lnum + 1]:sub(mistake.col + 1, mistake.end_col), "amuont")
go_to("amuont")
vim.lsp.buf.code_action({ apply = true })
await("the fix", function() return #vim.diagnostic.get(0) == 0 end)
go_to("{event.amount}")

-- Hover
go_to("2d4")
assert(ask("textDocument/hover").contents.value:find("2 to 8"), "the hover lacks the range")

-- Completion, in unfinished code
vim.cmd([[%s/say "é.*"/event./]])
go_to([[event\.\zs }]])
local offered = ask("textDocument/completion")
local labels = vim.tbl_map(function(item) return item.label end, offered.items or offered)
assert(vim.list_contains(labels, "amount") and not vim.list_contains(labels, "hp"), vim.inspect(labels))

-- Formatting
vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.tbl_map(vim.trim, original))
assert(not vim.deep_equal(lines(), original))
vim.lsp.buf.format({ timeout_ms = 20000 })
equal(lines(), original)

io.stdout:write("Neovim: ok\n")
