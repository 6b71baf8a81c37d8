#!/usr/bin/env node
// This runs the binary from this platform's package, and ends as that ends.
"use strict";

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");

const name = "@handoff/handoff";
const platformPackage = `${name}-${process.platform}-${process.arch}`;
const isWindows = process.platform === "win32";

// fail ends with the status that handoff has for a fault of the environment.
function fail(problem) {
  console.error(`handoff: ${problem}.
Install again with optional packages, adding --global if you did before: npm install --include=optional ${name}
There are packages for Linux, macOS and Windows, on x64 and arm64. Elsewhere, build it with Go:
go install github.com/handoff/handoff/cmd/handoff@latest`);
  process.exit(4);
}

function findBinary() {
  try {
    return require.resolve(`${platformPackage}/bin/handoff${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${platformPackage}, which holds the program, is not installed`);
  }
}

// hasTerminal reports whether a terminal controls this process, wherever its input and output lead.
function hasTerminal() {
  try {
    fs.closeSync(fs.openSync("/dev/tty", "r"));
    return true;
  } catch {
    return false;
  }
}

// A terminal sends the signals of its keys to the binary too, and so does Windows with all that can be caught.
// Node cannot tell who sent a signal, so these are passed on only where there is no terminal.
const keySignals = ["SIGINT", "SIGQUIT", "SIGBREAK"];
const signals = [...keySignals, "SIGTERM", "SIGHUP"];

function passOn(signal) {
  const hasArrived = isWindows || (keySignals.includes(signal) && hasTerminal());
  if (!hasArrived) {
    child.kill(signal);
  }
}

// The listeners come first, so that no signal ends the launcher and leaves the binary running.
for (const signal of signals) {
  process.on(signal, passOn);
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`the program could not be run (${error.message})`));
child.on("exit", (status, signal) => {
  // The status is that of a shell, in case the signal is one that Node ignores.
  process.exitCode = status ?? 128 + os.constants.signals[signal];
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
