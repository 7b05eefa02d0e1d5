// Route talks to "clinectl mcp route", which runs the servers of the project that holds a folder.
// It starts that process at the first request, and again if it has ended.
class Route {
	constructor(folder) {
		this.folder = folder
		this.lastId = 0
	}

	start() {
		const { spawn } = process.getBuiltinModule("node:child_process")
		const { createInterface } = process.getBuiltinModule("node:readline")
		const child = spawn(clinectl.program, ["mcp", "route", "--project", this.folder], {
			env: { ...process.env, CLINECTL_HOME: clinectl.home },
			stdio: ["pipe", "pipe", "ignore"],
			windowsHide: true,
		})
		const running = { child, waiting: new Map() }
		running.ended = new Promise((resolve) => child.on("error", resolve).on("close", resolve))
		running.ended.then(() => {
			if (this.running === running) this.running = undefined
			const error = { message: "clinectl stopped before it answered; to see why, run: clinectl doctor" }
			for (const answer of running.waiting.values()) answer({ error })
		})
		// Cline blocks a plugin that leaves an error unhandled. The end of the process reports this one.
		child.stdin.on("error", () => {})
		createInterface({ input: child.stdout }).on("line", (line) => {
			try {
				const reply = JSON.parse(line)
				running.waiting.get(reply.id)?.(reply)
				running.waiting.delete(reply.id)
			} catch {} // the last line of a process that was killed
		})
		return running
	}

	// ask resolves with the reply, which has a result or an error.
	ask(method, params, signal) {
		this.running ??= this.start()
		const { child, waiting } = this.running
		const id = ++this.lastId
		const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
		return new Promise((resolve) => {
			waiting.set(id, resolve)
			send({ id, method, params })
			signal?.addEventListener("abort", () => {
				if (!waiting.delete(id)) return
				send({ method: "notifications/cancelled", params: { requestId: id } })
				resolve({ error: { message: "the call was cancelled" } })
			})
		})
	}

	// stop resolves when the process and its servers have ended.
	stop() {
		const running = this.running
		this.running = undefined
		running?.child.stdin.end()
		return running?.ended
	}
}
