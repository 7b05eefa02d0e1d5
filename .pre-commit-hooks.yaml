- id: clinectl-lint
  name: clinectl lint
  description: Check Cline's skills, rules, hooks and MCP settings files as Cline loads them.
  entry: clinectl lint
  language: golang
  files: &files (^|/)(SKILL\.md$|skills/[^/]+/(?i:skills?\.md)$|cline_mcp_settings\.json$|\.cline/(mcp\.json|skills\.lock\.json|(rules|workflows|hooks|agents)/.+)$|\.clinerules$|\.clinerules/(?!skills/)|AGENTS\.md$|\.agents/plugins/[^/]+/(plugin|mcp)\.json$)
  types: [] # a hook or a rule can be a link, which some hosts skip
  types_or: [file, symlink]
  require_serial: true # one process uses every core
- id: clinectl-fix
  name: clinectl lint --fix
  description: Repair what is certain in Cline's skills, rules, hooks and MCP settings files, and report the rest.
  entry: clinectl lint --fix --keep-pinned
  language: golang
  files: *files
  types: []
  types_or: [file, symlink]
  require_serial: true
