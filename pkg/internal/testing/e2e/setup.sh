#!/bin/sh
# Installs the real agent clients that the opt-in tests drive, with the Node.js
# they need, into FOLDER. Every program ends up in FOLDER/bin, and nothing is
# written to the home folder. Needs micromamba and npm.
#
#   pkg/internal/testing/e2e/setup.sh FOLDER
#   HANDOFF_TEST_CLIENTS=FOLDER go test ./pkg/internal/testing/e2e
set -eu

if [ $# -ne 1 ]; then
	echo "usage: $0 FOLDER" >&2
	exit 2
fi
mkdir -p "$1"
folder=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The downloads keep this machine's registry and certificates, and no other setting.
setting() { npm config get "$1" --cache "$scratch/cache" --logs-max 0; }
registry=$(setting registry)
cafile=$(setting cafile)
[ "$cafile" != null ] || cafile=
download() {
	env -i HOME="$scratch" PATH="$folder/bin:$PATH" \
		${SSL_CERT_FILE:+"SSL_CERT_FILE=$SSL_CERT_FILE"} \
		${NODE_EXTRA_CA_CERTS:+"NODE_EXTRA_CA_CERTS=$NODE_EXTRA_CA_CERTS"} \
		${HTTPS_PROXY:+"HTTPS_PROXY=$HTTPS_PROXY"} \
		${cafile:+"npm_config_cafile=$cafile"} ${cafile:+"MAMBA_SSL_VERIFY=$cafile"} \
		"$@"
}

if [ ! -x "$folder/node/bin/node" ]; then
	download micromamba create --yes --quiet --always-copy --root-prefix "$scratch/mamba" \
		--prefix "$folder/node" --override-channels --channel conda-forge nodejs=22
fi
mkdir -p "$folder/bin"
for program in node npm npx; do
	ln -sf "../node/bin/$program" "$folder/bin/$program"
done

download npm install --global --prefix "$folder" --registry "$registry" --no-audit --no-fund \
	@anthropic-ai/claude-code \
	@openai/codex \
	@earendil-works/pi-coding-agent \
	@google/gemini-cli \
	opencode-ai \
	@github/copilot \
	@qwen-code/qwen-code \
	@moonshot-ai/kimi-code \
	cline \
	@kilocode/cli-linux-x64 \
	@factory/cli-linux-x64 \
	skills \
	@modelcontextprotocol/inspector

# OpenCode 2 has the same command as OpenCode 1, so it gets a folder of its own.
download npm install --global --prefix "$folder/opencode2" --registry "$registry" --no-audit --no-fund @opencode/cli
ln -sf ../opencode2/bin/opencode "$folder/bin/opencode2"

# These packages hold a program each, and do not link it.
ln -sf ../lib/node_modules/@kilocode/cli-linux-x64/bin/kilo "$folder/bin/kilo"
ln -sf ../lib/node_modules/@factory/cli-linux-x64/bin/droid "$folder/bin/droid"
