#!/bin/sh
# Runs the tests in this folder, which start the real coding agents. Arguments go to vitest.
set -eu
cd "$(dirname "$0")/../.."
pins="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0"
agents=$PWD/.ci/agents
PATH=$PATH:/usr/sbin:/sbin

for program in unshare ip; do
  command -v $program >/dev/null || { echo "These tests need Linux, with $program (util-linux, iproute2)." && exit 1; }
done
if [ "$(cat "$agents/pins" 2>/dev/null)" != "$pins" ]; then
  mkdir -p "$agents"
  npm install --prefix "$agents" --save-exact --no-audit --no-fund --ignore-scripts $pins
  # This puts Claude Code's native program in place. No other install script is needed.
  node "$agents/node_modules/@anthropic-ai/claude-code/install.cjs"
  echo "$pins" >"$agents/pins"
fi

# The agents get a network with nothing but loopback, and none of the user's variables or settings.
[ "$(id -u)" = 0 ] && flags=-n || flags=-rn
exec unshare $flags sh -c 'ip link set lo up && exec "$@"' sh \
  env -i NO_COLOR="${NO_COLOR-}" PATH="$agents/node_modules/.bin:$(dirname "$(command -v node)"):/usr/bin:/bin" \
  node node_modules/vitest/vitest.mjs run --config test/agents/vitest.config.ts "$@"
