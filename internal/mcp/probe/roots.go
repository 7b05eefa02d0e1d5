package probe

import (
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
)

// filesystemServer is the name by which the reference filesystem server introduces itself.
const filesystemServer = "secure-filesystem-server"

// judgeRoots warns of a server that expects its folders from the client. It starts and lists its
// tools, but refuses every path, because no Cline host offers roots.
func (j *judgement) judgeRoots() {
	if j.err != nil || !j.askedForRoots && !j.isFilesystemWithoutFolder() {
		return
	}
	const message = "the server expects the client to name the folders that it may use (MCP roots), " +
		"and Cline offers no roots, so its tools may refuse every path"
	command := wrap.Inner(j.Server).Masked().Target()
	hint := "give it a folder as an argument: " + j.set("-- "+command+" DIR")
	j.warn(host.All, ruleNoRoots.Finding(nil, message, hint))
}

func (o *observation) isFilesystemWithoutFolder() bool {
	if o.greeting.Get("serverInfo.name").Str != filesystemServer {
		return false
	}
	if strings.Contains(o.stderr, "Started without allowed directories") {
		return true
	}
	// Its stderr may not have been read yet. Its folders are the arguments after its package's name.
	args := wrap.Inner(o.Server).Args
	return len(args) == 0 || strings.Contains(args[len(args)-1], "/server-filesystem")
}
