package script

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil/fakemcp"
)

// Command is a script command. Neg is true when the script has put ! before it.
type Command = func(ts *testscript.TestScript, neg bool, args []string)

// commands are all that this project adds to the commands of testscript.
var commands = map[string]Command{
	// exits CODE PROGRAM [ARG...] runs a program and demands its exit code.
	"exits": exits,
	// [!] json stdout|FILE QUERY [VALUE] demands that a gjson query matches, and gives VALUE.
	"json": assertJSON,
	// [!] recorded TEXT demands that the history or another of clinectl's records holds the text.
	"recorded": assertRecorded,
	// mode FILE OCTAL demands a file's permissions, on the systems that have them.
	"mode": assertMode,
	// [!] sarif-schema FILE demands that a file is valid SARIF 2.1.0.
	"sarif-schema": sarifSchema,
	// changes-safely mcp COMMAND [ARG...] checks what every change to a server promises.
	"changes-safely": changesSafely,
	// killed [-stdin FILE] ARG... kills clinectl at each of its writes, and demands all or nothing.
	"killed": killedEverywhere,

	// replace FILE OLD NEW edits a file as another program would.
	"replace": replaceInFile,
	// copy-checkout DIR copies this project's source, for pre-commit to build.
	"copy-checkout": copyCheckout,
	// released-state COMMIT lays out the files that a release wrote for its user.
	"released-state": unpackReleasedState,

	// need PROGRAM... puts real programs on the PATH, such as cline, git or conda:uv=0.12.21.
	"need": need,
	// popular [FILE] sets a variable, such as $PLAYWRIGHT, to the script of each of ten published
	// servers. It writes their entries to FILE, in the form of Cline's settings.
	"popular": namePopular,
	// task [-resume] [-sub-agent] [TOOL INPUT]... runs a task in the real Cline, whose model
	// makes these calls in turn. It prints a testutil.Transcript as JSON.
	"task": runTask,
	// hub starts a private Cline hub for all later tasks, and sets $HUB_PID.
	"hub": startHub,

	// serve sse|http [FLAG...] starts a remote fakemcp, and sets $URL and $ORIGIN.
	"serve": serve,
	// oauth [QUIRK...] starts a fakeoauth, a server that wants a login, and sets $URL and $ORIGIN.
	"oauth": serveOAuth,
	// oauth-example starts the TypeScript SDK's server that wants a login, and sets $URL.
	"oauth-example": serveOAuthExample,
	// catalogs serves the script's marketplace.json and registry.json as the two catalogues.
	"catalogs": catalogs,
	// registry serves an npm and a Python package at $REGISTRY, and points npm and pip there.
	"registry": serveRegistry,
	// keyring starts a real Secret Service, and makes it clinectl's secret store.
	"keyring": startKeyring,

	// terminal [-unsized] PROGRAM [ARG...] starts a program on a terminal of 80×24.
	"terminal": startTerminal,
	// see TEXT... waits for each text, past what has been seen.
	"see": onTerminal((*terminal).see),
	// type TEXT types it.
	"type": onTerminal((*terminal).typeText),
	// answer TEXT types it and presses Enter.
	"answer": onTerminal((*terminal).answer),
	// unseen TEXT types it once the program has turned the echo off.
	"unseen": onTerminal((*terminal).unseen),
	// press KEY... presses keys, such as enter, down or ctrl+c.
	"press": onTerminal((*terminal).press),
	// paste FILE pastes the file's text.
	"paste": onTerminal((*terminal).paste),
	// ends CODE waits for the exit. What was drawn becomes stdout, and its raw form stderr.
	"ends": onTerminal((*terminal).ends),
}

// programs are on the PATH of every script, and of every test in a package that calls Main.
func programs(clinectl func() int) map[string]func() {
	return map[string]func(){
		"clinectl": func() { os.Exit(runAndTryHints(clinectl)) },
		// clinectl-dying N ARG... is clinectl, ended without cleanup at its Nth checkpoint.
		"clinectl-dying": func() { runUntilCheckpoint(clinectl) },
		// fakemcp [FLAG...] is a server that misbehaves on request. Its package lists the flags.
		"fakemcp": fakemcp.Main,
		// browser URL opens a page as a person who agrees to everything.
		"browser": browse,
		// save-environ FILE writes its variables to a file.
		"save-environ": saveEnviron,
	}
}
