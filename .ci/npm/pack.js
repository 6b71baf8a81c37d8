// This packs the binaries that goreleaser has left in dist/, and their launcher, into dist/npm/.
// .ci/package runs it at the top of the repository.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const name = "@handoff/handoff";
const { version } = JSON.parse(fs.readFileSync("dist/metadata.json"));
const artifacts = JSON.parse(fs.readFileSync("dist/artifacts.json"));

// These are the systems and processors that npm calls otherwise than Go does.
const npmNames = { windows: "win32", amd64: "x64" };

// pack makes one tarball. The files map each name in the package to its source.
function pack(manifest, files) {
  const folder = fs.mkdtempSync("dist/package-");
  const whole = {
    ...manifest,
    version,
    license: "MIT",
    repository: { type: "git", url: "git+https://github.com/handoff/handoff.git" },
    publishConfig: { access: "public" },
  };
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(whole, null, 2) + "\n");
  for (const [target, source] of Object.entries({ ...files, LICENSE: "LICENSE" })) {
    fs.cpSync(source, path.join(folder, target));
  }

  const args = ["pack", "--loglevel=warn", "--no-update-notifier", "--pack-destination=../npm"];
  execFileSync("npm", args, { cwd: folder, stdio: "inherit" });
  fs.rmSync(folder, { recursive: true });
}

fs.mkdirSync("dist/npm");

const optionalDependencies = {};
for (const binary of artifacts.filter((artifact) => artifact.type === "Binary")) {
  const os = npmNames[binary.goos] ?? binary.goos;
  const cpu = npmNames[binary.goarch] ?? binary.goarch;
  const manifest = {
    name: `${name}-${os}-${cpu}`,
    description: `The ${os} ${cpu} binary of ${name}, which is the package to install`,
    os: [os],
    cpu: [cpu],
    // Yarn would otherwise keep the binary in a zip file, where it cannot run.
    preferUnplugged: true,
  };
  pack(manifest, { [`bin/${binary.name}`]: binary.path });
  optionalDependencies[manifest.name] = version;
}

const launcher = {
  name,
  description: "Move a coding task from one AI agent to the next",
  keywords: ["handoff", "agent", "mcp", "cli"],
  bin: { handoff: "bin/handoff.js" },
  engines: { node: ">=18" },
  optionalDependencies,
};
pack(launcher, { "bin/handoff.js": ".ci/npm/handoff.js", "README.md": "README.md" });
