export default {
	name: "clinectl",
	manifest: { capabilities: ["tools", "hooks", "rules"] },
	hooks,
	async setup(api, context) {
		const project = context?.workspaceInfo?.rootPath
		if (!project) return
		// A part that fails must not cost the task the others.
		await Promise.allSettled(parts.map(async (part) => part(api, context, project)))
	},
}
