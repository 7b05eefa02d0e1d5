// Prints what a task of Cline's CLI would get in each folder: node task.mjs FOLDER...
// It starts the global entries as Cline does, and runs clinectl's plugin as Cline's worker does.
// Each server's tool "inspect" tells its arguments, its folder and its variables.
import { spawn } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { createInterface } from "node:readline"

const cline = `${process.env.HOME}/.cline`

async function globalServer(name, entry) {
	const child = spawn(entry.command, entry.args ?? [], { cwd: entry.cwd, env: { ...process.env, ...entry.env } })
	child.stdin.on("error", () => {})
	const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
	let id = 0
	const ask = async (method, params) => {
		child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`)
		for (let line = await lines.next(); !line.done; line = await lines.next()) {
			const reply = JSON.parse(line.value)
			if (reply.id === id) return reply.result
		}
	}
	await ask("initialize", { protocolVersion: "2024-11-05", capabilities: {}, clientInfo: { name: "@cline/core", version: "1" } })
	const tools = (await ask("tools/list", {}))?.tools ?? []
	const inspected = tools.length > 0 && (await ask("tools/call", { name: "inspect", arguments: {} }))
	child.stdin.end()
	return tools.map((tool) => ({ name: `${name}__${tool.name}`, inspected }))
}

async function globalTools() {
	const path = `${cline}/data/settings/cline_mcp_settings.json`
	const entries = existsSync(path) ? Object.entries(JSON.parse(readFileSync(path, "utf8")).mcpServers) : []
	const started = entries.filter(([, entry]) => !entry.disabled).map(([name, entry]) => globalServer(name, entry))
	return (await Promise.all(started)).flat()
}

async function taskIn(folder, globals) {
	const path = `${cline}/plugins/clinectl.js`
	if (!existsSync(path)) return { tools: await globals, rules: [] }
	// The comment makes each folder's copy a module of its own.
	const source = `${readFileSync(path, "utf8")}\n// ${folder}`
	const plugin = (await import(`data:text/javascript,${encodeURIComponent(source)}`)).default
	const own = []
	const rules = []
	const endings = []
	const api = { registerTool: (tool) => own.push(tool), registerRule: ({ content }) => rules.push(content) }
	await plugin.setup(api, { workspaceInfo: { rootPath: folder }, cwd: folder, onDispose: (end) => endings.push(end) })
	for (const tool of own.filter(({ name }) => name.endsWith("__inspect"))) {
		const call = { type: "tool-call", toolCallId: "1", toolName: tool.name, input: {} }
		tool.inspected = await tool.execute({}, { toolCallId: "1", snapshot: { messages: [{ content: [call] }] } })
	}
	await Promise.all(endings.map((end) => end()))
	const tools = [...(await globals), ...own]
	return { tools: plugin.hooks.beforeModel?.({ request: { tools } }).tools ?? tools, rules }
}

const globals = globalTools()
const tasks = await Promise.all(process.argv.slice(2).map((folder) => taskIn(folder, globals)))
const shown = tasks.map(({ tools, rules }) => ({
	tools: tools.map(({ name, inspected }) => ({ name, inspected: inspected?.content?.[0]?.text ?? "" })),
	rules,
}))
console.log(JSON.stringify(shown))
