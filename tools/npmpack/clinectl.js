#!/usr/bin/env node
// Starts the binary of this platform's package. Cline's entries name that binary, and never this script.
const { spawn } = require("node:child_process")
const { version } = require("../package.json")

const platform = `clinectl-${process.platform}-${process.arch}`
let binary
try {
	if (require(`${platform}/package.json`).version !== version) throw new Error("another version")
	binary = require.resolve(`${platform}/bin/clinectl${process.platform === "win32" ? ".exe" : ""}`)
} catch {
	console.error(`error: the package ${platform} ${version}, which holds the program, is not installed`)
	console.error(`  hint: install ${platform}-${version}.tgz beside clinectl-${version}.tgz`)
	process.exit(3)
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" })
// On Windows the child gets Ctrl-C from the console, and kill would end it at once.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.platform === "win32" || child.kill(signal))
child.on("error", (error) => {
	console.error(`error: cannot start ${binary}: ${error.message}`)
	process.exit(3)
})
child.on("exit", (code, signal) => process.exit(code ?? 128 + require("node:os").constants.signals[signal]))
