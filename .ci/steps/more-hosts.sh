# Runs the real OpenCode, Copilot CLI and Pi against a mock model, and lints the plugins that asf installs in them.
echo "skipped: more-hosts, which has no tests yet"
