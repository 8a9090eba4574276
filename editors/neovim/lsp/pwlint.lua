-- For Neovim 0.11 or later: copy to ~/.config/nvim/lsp/, and call vim.lsp.enable("pwlint") in init.lua.
return {
  cmd = { "pwlint", "server" },
  filetypes = {
    "javascript", "javascriptreact", "typescript", "typescriptreact", "python",
    -- Workflows, and pytest's settings.
    "yaml", "yaml.gitlab", "toml", "dosini", "cfg",
  },
  -- The repository first, since specs import helpers from other packages in it.
  root_markers = { ".git", "pwlint.toml", "package.json", "pyproject.toml", "pytest.ini" },
  -- Local plugins are Python code from the project.
  init_options = { trusted = false },
  -- Off by default on Linux, where changes on disk would then go unseen.
  capabilities = { workspace = { didChangeWatchedFiles = { dynamicRegistration = true } } },
}
