package diag

// Repair is how a finding can be mended: by edits of its file's text, or by a cure for its server.
// The zero value is none. A rule only describes a repair; whoever runs the rule makes it.
type Repair struct {
	Fix  []Edit // the same on every machine, so lint --fix makes them; they apply together or not at all
	Cure Cure
}

// Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	New        string
}

// Cure is a change to a server's entry that depends on this machine or on a run, so lint never makes it.
type Cure int

// The cures.
const (
	NoCure             Cure = iota
	CureWrap                // run the server through the proxy
	CureHome                // write the home folder for ~
	CureTimeout             // let hosts wait longer for its start
	CureSSE                 // dial it by SSE
	CureStreamableHTTP      // dial it by streamable HTTP
	CureMend                // make the fixes of config.Mend, in an entry that is wrapped or not saved yet
	CurePinPath             // record its absolute command and the PATH that it needs
)

// WithFix attaches the edits that --fix applies.
func (f Finding) WithFix(edits ...Edit) Finding {
	f.Fix = edits
	f.Fixable = len(edits) > 0
	return f
}

// WithCure attaches a cure. Fixable stays as it is, since only some commands can make one.
func (f Finding) WithCure(cure Cure) Finding {
	f.Cure = cure
	return f
}
