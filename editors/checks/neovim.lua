-- Tries the settings in editors/neovim on a copy of the sample: nvim --clean --headless -l neovim.lua
local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local shop = vim.fn.tempname() .. " café"
local FAULT_LINE = 6
local FAULT = "  testInfo.attach('log', { path: 'a.log' });"
local FIXED = "  await testInfo.attach('log', { path: 'a.log' });"

local function findings()
  local described = vim.tbl_map(function(found)
    return ("%s %s %d"):format(found.source, found.code, found.lnum + 1)
  end, vim.diagnostic.get(0))
  return table.concat(described, ", ")
end

local function expect(step, wanted)
  local arrived = vim.wait(30000, function()
    return findings() == wanted
  end)
  assert(arrived, ("%s: wanted [%s], got [%s]"):format(step, wanted, findings()))
  io.stdout:write("ok  Neovim: ", step, "\n")
end

local function apply(kind, filter)
  vim.api.nvim_win_set_cursor(0, { FAULT_LINE, 4 })
  vim.lsp.buf.code_action({ context = { only = { kind } }, filter = filter, apply = true })
end

local function expect_fixed(step)
  expect(step, "")
  assert(vim.fn.getline(FAULT_LINE) == FIXED, step .. ": the line is " .. vim.fn.getline(FAULT_LINE))
end

vim.fn.system({ "cp", "-R", here .. "/shop", shop })
vim.opt.runtimepath:append(vim.fs.dirname(here) .. "/neovim")
vim.lsp.enable("pwlint")
vim.cmd.edit(vim.fn.fnameescape(shop .. "/tests/checkout.spec.ts"))

local finding = "pwlint unawaited-attach " .. FAULT_LINE
expect("a finding appears", finding)

apply("quickfix", function(action)
  return action.isPreferred
end)
expect_fixed("the quick fix clears it")

vim.fn.setline(FAULT_LINE, FAULT)
expect("an unsaved edit brings it back", finding)

apply("source.fixAll.pwlint")
expect_fixed("fix all clears it")

vim.fn.setline(FAULT_LINE, FAULT)
expect("another edit brings it back", finding)

vim.fn.writefile({ 'ignore = ["unawaited-attach"]' }, shop .. "/pwlint.toml")
expect("new settings on disk hide it", "")

vim.fn.mkdir(shop .. "/.github/workflows", "p")
vim.fn.writefile({ "export default {};" }, shop .. "/playwright.config.ts")
vim.cmd("write")
vim.cmd.edit(vim.fn.fnameescape(shop .. "/.github/workflows/e2e.yml"))
vim.fn.setline(1, { "on: push", "jobs:", "  e2e:", "    steps:", "      - run: npx playwright test || true" })
expect("a workflow has findings too", "pwlint masked-exit-status 5")

for _, name in ipairs({ "test_cart.py", "pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml" }) do
  local filetype = vim.filetype.match({ filename = name, buf = vim.api.nvim_create_buf(false, true) })
  assert(vim.list_contains(vim.lsp.config.pwlint.filetypes, filetype), name .. " is " .. tostring(filetype))
end
io.stdout:write("ok  Neovim: pytest's files have a listed file type\n")
