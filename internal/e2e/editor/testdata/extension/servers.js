// Starts the entries of Cline's settings as its extension does: as children of the extension host,
// with few variables, and all of them again after any change of the file.
const { spawn } = require("child_process")
const fs = require("fs")
const os = require("os")
const readline = require("readline")

const settingsPath = os.homedir() + "/.cline/data/settings/cline_mcp_settings.json"

class Server {
	constructor(entry) {
		const { HOME, PATH } = process.env
		this.waiting = new Map()
		this.lastId = 0
		this.child = spawn(entry.command, entry.args ?? [], { env: { HOME, PATH, ...entry.env } })
		this.child.stdin.on("error", () => {}) // its exit answers the waiting requests
		this.child.stderr.resume()
		this.child.on("exit", () => this.waiting.forEach((answer) => answer({ error: { message: "it has ended" } })))
		readline.createInterface(this.child.stdout).on("line", (line) => this.take(JSON.parse(line)))
		this.tools = this.connect()
	}

	take(message) {
		if (message.method === "notifications/tools/list_changed") {
			this.tools = this.list()
		}
		this.waiting.get(message.id)?.(message)
	}

	send(message) {
		this.child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n")
	}

	request(method, params) {
		const id = ++this.lastId
		this.send({ id, method, params })
		return new Promise((answer) => this.waiting.set(id, answer))
	}

	async connect() {
		const clientInfo = { name: "Cline", version: "4.1.13" }
		await this.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo })
		this.send({ method: "notifications/initialized" })
		const tools = await this.list()
		await this.request("resources/list")
		await this.request("prompts/list")
		return tools
	}

	async list() {
		const { result } = await this.request("tools/list")
		return result?.tools ?? []
	}
}

const running = new Map()
let startedFrom

function stopAll() {
	running.forEach((server) => server.child.stdin.end())
	running.clear()
	startedFrom = undefined
}

// current returns the servers by name, as the file has them now.
function current() {
	const text = fs.readFileSync(settingsPath, "utf8")
	if (text !== startedFrom) {
		stopAll()
		startedFrom = text
		for (const [name, entry] of Object.entries(JSON.parse(text).mcpServers)) {
			if (!entry.disabled) running.set(name, new Server(entry))
		}
	}
	return running
}

// edit changes an entry as the panel does, which also spells out each entry's defaults.
function edit(name, fields) {
	const settings = JSON.parse(fs.readFileSync(settingsPath, "utf8"))
	for (const entry of Object.values(settings.mcpServers)) {
		entry.timeout ??= 60
		entry.autoApprove ??= []
	}
	if (fields) {
		Object.assign(settings.mcpServers[name], fields)
	} else {
		delete settings.mcpServers[name]
	}
	fs.writeFileSync(settingsPath, JSON.stringify(settings, null, 2))
}

module.exports = { current, edit, stopAll }
