// Started in a subfolder, the CLI skips the rules of the project's root. clinectl leaves out those
// that the CLI sends anyway.
parts.push(async function addRules(api, context, project) {
	const { realpathSync } = process.getBuiltinModule("node:fs")
	const { execFile } = process.getBuiltinModule("node:child_process")
	if (realpathSync(context.cwd) === realpathSync(project)) return
	const args = ["mcp", "route", "--project", project, "--rules-missed-in", context.cwd]
	const timeout = Math.max(1, Math.round(clinectl.setupMs - process.uptime() * 1000))
	const options = { timeout, maxBuffer: 64 << 20, windowsHide: true }
	const content = await new Promise((resolve) => {
		execFile(clinectl.program, args, options, (error, output) => resolve(error ? "" : output.trim()))
	})
	if (content) api.registerRule({ id: "project-rules", content })
})
