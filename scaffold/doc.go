// Package scaffold holds the templates of new skills, new MCP servers and a team's set-up.
// It fills them in and returns the files; internal/store writes them.
package scaffold
