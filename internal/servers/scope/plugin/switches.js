// isNamedAfter reports whether Cline would give a tool of this server that name.
// Cline ends a name that it had to change with a hash of the original.
function isNamedAfter({ server, prefix }, name) {
	const { createHash } = process.getBuiltinModule("node:crypto")
	const [, tool, hash] = /^(.*)_([0-9a-f]{8})$/.exec(name.slice(prefix.length)) ?? []
	if (!hash) return name.startsWith(`${server}__`)
	return createHash("sha1").update(`${server}__${tool}`).digest("hex").startsWith(hash)
}

// isSwitchedOn finds a tool's server by the longest prefix that fits; prefixes come longest first.
// Servers can share a prefix, as g.x and g_x do.
function isSwitchedOn(prefixes, name) {
	const fitting = prefixes.filter(({ prefix }) => name.startsWith(prefix))
	const longest = fitting.filter(({ prefix }) => prefix === fitting[0].prefix)
	const owner = longest.find((server) => isNamedAfter(server, name))
	return owner ? owner.on : longest.every(({ on }) => on)
}

// hideTools keeps from the model the global servers that are switched off in this project,
// and the tools that are registered only to fill a position.
function hideTools(prefixes, fillers) {
	const anyOff = prefixes.some(({ on }) => !on)
	if (anyOff || fillers.length > 0) {
		const isOffered = ({ name }) => !fillers.includes(name) && isSwitchedOn(prefixes, name)
		hooks.beforeModel = ({ request }) => ({ tools: request.tools.filter(isOffered) })
	}
	if (anyOff) {
		const refusal = { skip: true, reason: "This server is switched off in this project." }
		hooks.beforeTool = ({ toolCall }) => (isSwitchedOn(prefixes, toolCall.toolName) ? undefined : refusal)
	}
}
