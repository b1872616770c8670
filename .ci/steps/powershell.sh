# Runs hook commands, and the commands that a model is shown, in PowerShell.
if ! PWSH_BIN=$(command -v pwsh); then
  command -v micromamba >/dev/null || { echo "skipped: neither pwsh nor micromamba is installed" && exit; }
  prefix=$ASF_TOOLS/powershell
  [ -x "$prefix/bin/pwsh" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge powershell
  PWSH_BIN=$prefix/bin/pwsh
fi
PWSH_BIN=$PWSH_BIN cargo test --locked --test hosts -- --ignored powershell
