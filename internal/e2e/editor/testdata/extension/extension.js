// Takes Cline's place in a window. The test drives it over loopback, at the address that it writes
// to ~/windows/FOLDER.
const fs = require("fs")
const http = require("http")
const os = require("os")
const path = require("path")
const { json } = require("stream/consumers")
const vscode = require("vscode")
const servers = require("./servers")

const folder = vscode.workspace.workspaceFolders[0].uri.fsPath

// recordTask writes what Cline does once a task has taken its tools, and before its first call.
function recordTask() {
	const id = `${Date.now()}_${process.pid}`
	const dir = path.join(os.homedir(), ".cline/data/sessions", id)
	fs.mkdirSync(dir, { recursive: true })
	const record = { pid: process.pid, status: "running", workspace_root: folder }
	fs.writeFileSync(path.join(dir, id + ".json"), JSON.stringify(record))
}

const actions = {
	async task() {
		const names = []
		for (const [name, server] of servers.current()) {
			names.push(...(await server.tools).map((tool) => `${name}__${tool.name}`))
		}
		recordTask()
		return names.sort().join(" ")
	},
	async call({ server, tool }) {
		const { result, error } = await servers.current().get(server).request("tools/call", { name: tool, arguments: {} })
		return error?.message ?? result.content[0].text
	},
	edit: ({ server, fields }) => servers.edit(server, fields),
	restart: () => servers.stopAll(),
	open: ({ folder }) => void vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(folder)),
}

exports.activate = () => {
	servers.current()
	const listener = http.createServer(async (request, response) => {
		try {
			response.end(await actions[request.url.slice(1)](await json(request)))
		} catch (error) {
			response.writeHead(500).end(error.stack)
		}
	})
	listener.listen(0, "127.0.0.1", () => {
		const address = `http://127.0.0.1:${listener.address().port}/`
		fs.writeFileSync(path.join(os.homedir(), "windows", path.basename(folder)), address)
	})
}

exports.deactivate = servers.stopAll
