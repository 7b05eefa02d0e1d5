- id: clinectl-lint
  name: clinectl lint
  description: Check Cline skills and MCP settings files as Cline loads them.
  entry: clinectl lint
  language: golang
  files: &files (^|/)(SKILL\.md$|skills/[^/]+/(?i:skills?\.md)$|cline_mcp_settings\.json$|\.cline/(mcp\.json|skills\.lock\.json|rules/project-skills\.md)$)
  require_serial: true # one process uses every core
- id: clinectl-fix
  name: clinectl lint --fix
  description: Repair what is certain in Cline skills and MCP settings files, and report the rest.
  entry: clinectl lint --fix --keep-pinned
  language: golang
  files: *files
  require_serial: true
