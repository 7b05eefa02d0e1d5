package diag

// A finding can carry two kinds of fix. A rule only describes one; whoever runs the rule makes it.

// Edit replaces the bytes of a file from Start up to End. It is the same on every machine, so
// lint --fix makes it.
type Edit struct {
	Start, End int
	New        string
}

// EntryFix is a change to a server's entry that depends on this machine or on starting the server,
// so lint never makes it.
type EntryFix int

// The fixes of an entry.
const (
	NoEntryFix          EntryFix = iota
	FixByProxy                   // run the server through the proxy
	FixHomePath                  // write the home folder in place of ~
	FixTimeout                   // let Cline wait longer for the server to start
	FixToSSE                     // connect by SSE
	FixToStreamableHTTP          // connect by streamable HTTP
	FixFields                    // apply config.Fixed to an entry that is wrapped or not saved yet
	FixCommandPath               // write the command's absolute path, and the PATH that it needs
)

// WithFix attaches the edits that --fix applies.
func (f Finding) WithFix(edits ...Edit) Finding {
	f.Fix = edits
	f.Fixable = len(edits) > 0
	return f
}

// WithEntryFix attaches a fix of the entry. Fixable stays as it is, since only some commands can make one.
func (f Finding) WithEntryFix(fix EntryFix) Finding {
	f.EntryFix = fix
	return f
}
