// calledTool returns the name of the tool that the model called, or nothing if that is in doubt.
// After a long pause Cline sets the plugin up again, and then picks a tool by its position in the
// first list. So the function that Cline calls says nothing about which tool is meant.
function calledTool(input, { snapshot, toolCallId }) {
	const isThisCall = (part) => part.type === "tool-call" && part.toolCallId === toolCallId
	const callsIn = ({ content }) => (Array.isArray(content) ? content.filter(isThisCall) : [])
	const message = snapshot?.messages?.findLast((candidate) => callsIn(candidate).length > 0)
	if (!message) return undefined
	const onlyName = (calls) => (new Set(calls.map((call) => call.toolName)).size === 1 ? calls[0].toolName : undefined)
	// Some providers give all the calls of one turn the same id.
	const hasThisInput = (call) => JSON.stringify(call.input) === JSON.stringify(input)
	return onlyName(callsIn(message)) ?? onlyName(callsIn(message).filter(hasThisInput))
}

// callTool never rejects, because after five rejections in a row Cline blocks the plugin for every
// task on the hub. A failure has the form in which the model gets that of any other tool.
async function callTool(route, input, context) {
	try {
		const name = calledTool(input, context)
		if (!name) return { error: "clinectl cannot tell which tool this call is for, so it was not sent; call one tool at a time" }
		const { result, error } = await route.ask("tools/call", { name, arguments: input }, context.signal)
		return error ? { error: error.message } : result
	} catch (error) {
		return { error: `clinectl could not send the call: ${error}` }
	}
}

// setupDeadline returns the time by which the tools must be known. In a worker thread Cline counts
// from the start of setup; older versions run a plugin as a process, and count from its start.
function setupDeadline() {
	const { isMainThread } = process.getBuiltinModule("node:worker_threads")
	const spent = isMainThread ? Math.round(process.uptime() * 1000) : 0
	return Date.now() + clinectl.setupMs - spent
}

parts.push(async function addServers(api, context, project) {
	if (!clinectl.scopes) return
	const route = new Route(context.cwd ?? project)
	context.onDispose?.(() => route.stop())
	const { result } = await route.ask("tools/list", { task: context.session?.sessionId, deadline: setupDeadline() })
	const { tools = [], fillers = [], prefixes = [], notice } = result ?? {}
	for (const tool of tools) {
		api.registerTool({ ...tool, retryable: false, execute: (input, call) => callTool(route, input, call) })
	}
	hideTools(prefixes, fillers)
	if (notice) api.registerRule({ id: "clinectl-notice", content: notice })
	if (!result?.hasServers) route.stop()
})
