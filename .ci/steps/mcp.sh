# asf against the official TypeScript SDK, the protocol's reference servers and the real Gemini CLI.

if ! command -v npm || ! command -v python3 || ! command -v ip; then
  apt-get update -qq && apt-get install -y -qq nodejs npm python3 iproute2
fi >/dev/null
sdk=tests/mcp/sdk
(cd $sdk && npm ci --ignore-scripts --no-audit --no-fund --loglevel error)
$sdk/node_modules/.bin/eslint --config $sdk/eslint.config.js $sdk eval/gateway_latency.mjs
$sdk/node_modules/.bin/tsc --noEmit --strict --allowJs --checkJs --skipLibCheck --module nodenext --target es2022 \
  --typeRoots $sdk/node_modules/@types --types node eval/gateway_latency.mjs

# A reference server listens on every interface, so the tests get a network with loopback alone.
unshare --net sh -c 'ip link set lo up && exec node --test --test-reporter spec "$@"' sh $sdk/*.test.js
