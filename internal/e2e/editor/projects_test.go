//go:build linux

package editor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
	"clinectl/internal/testutil/fakemcp"
)

// TestMain lets the test's own program be the MCP server, under the name fakemcp.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "fakemcp" {
		fakemcp.Main()
		return
	}
	os.Exit(m.Run())
}

// addProjects gives each folder a team's server called db, and the person the global figma and spare.
// Spare is off.
func (e *editor) addProjects(folders ...string) {
	program, err := os.Executable()
	e.must(err)
	server := filepath.Join(e.Dir, "bin/fakemcp") // an editor takes its PATH from a login shell
	testutil.Symlink(e.t, program, server)
	e.Run("mcp", "add", "figma", "--", server, "-tools", "draw")
	e.Run("mcp", "add", "spare", "--", server, "-tools", "help")
	e.Run("mcp", "disable", "spare")
	for _, folder := range folders {
		const team = `{"mcpServers": {"db": {"command": %q, "args": ["-tools", "inspect,only_%s"]}}}`
		e.Write(folder+"/.git/HEAD", "")
		e.Write(folder+"/.cline/mcp.json", fmt.Sprintf(team, server, folder))
		e.Run("-C", folder, "mcp", "sync", "--yes")
	}
}

// wantServer checks fields of what mcp show says of db in a folder.
func (e *editor) wantServer(folder, fields, want string) {
	e.t.Helper()
	if got := gjson.Get(e.Run("-C", folder, "mcp", "show", "db", "--json"), fields).Raw; got != want {
		e.t.Fatalf("in %s, db has %s = %s, and should have %s", folder, fields, got, want)
	}
}

const (
	ofA = "db__inspect db__only_a"
	ofB = "db-b__inspect db-b__only_b"
	ofC = "db-c__inspect db-c__only_c"

	figma = "figma__draw"
)

func tools(lists ...string) string { return strings.Join(lists, " ") }

func TestEachWindowHasItsOwnServers(t *testing.T) {
	e := newEditor(t)
	e.addProjects("a", "b", "c") // the first sync installs the companion
	e.start()
	a := e.open("a")
	b := e.open("b")
	wantUsual := func(when string) {
		t.Helper()
		a.wantTask(when, tools(ofA, figma))
		b.wantTask(when, tools(ofB, figma))
	}
	wantUsual("at first")
	a.wantCall("db", a.inOwnFolder())
	b.wantCall("db-b", b.inOwnFolder())
	b.wantCall("db", "the call was not sent")

	e.Run("mcp", "set", "figma", "--timeout", "90")
	wantUsual("after a change of the settings")
	a.do("restart", "{}")
	wantUsual("after a restart")

	e.checkSwitches(a, b)
	wantUsual("with the switches back")
	e.checkPanel(a, b)
	wantUsual("with the panel's changes taken back")

	c := a.changeFolder("c")
	c.wantTask("after a change of folder", tools(ofC, figma))
	c.wantCall("db-c", c.inOwnFolder())
	b.wantTask("after the other window's change of folder", tools(ofB, figma))
}

func (e *editor) checkSwitches(a, b *window) {
	e.Run("-C", "a", "mcp", "disable", "figma", "--scope", "local")
	e.Run("-C", "b", "mcp", "enable", "spare", "--scope", "local")
	a.wantTask("with local switches", ofA)
	b.wantTask("with local switches", tools(ofB, figma, "spare-b__help"))

	// This one changes only a record, since figma is marked already.
	e.Run("-C", "b", "mcp", "disable", "figma", "--scope", "local")
	b.awaitTask("with figma off there too", tools(ofB, "spare-b__help"))

	e.Run("-C", "a", "mcp", "disable", "db", "--scope", "local")
	a.wantTask("with its own server off", "")
	b.wantTask("with the other's server off", tools(ofB, "spare-b__help"))

	e.Run("-C", "a", "mcp", "enable", "db", "figma", "--scope", "local")
	e.Run("-C", "b", "mcp", "enable", "figma", "--scope", "local")
	e.Run("-C", "b", "mcp", "disable", "spare", "--scope", "local")
}

func (e *editor) checkPanel(a, b *window) {
	const settings = "[autoApprove,timeout,active]"
	untouched := gjson.Get(e.Run("-C", "b", "mcp", "show", "db", "--json"), settings).Raw

	a.setInPanel("db", `{"autoApprove": ["inspect"], "timeout": 300}`)
	e.wantServer("a", settings+"|@ugly", `[["inspect"],300,true]`)
	e.wantServer("b", settings, untouched)

	a.setInPanel("db", `{"disabled": true}`)
	a.wantTask("after a toggle", figma)
	b.wantTask("after the other's toggle", tools(ofB, figma))
	e.Run("-C", "a", "mcp", "enable", "db")
	e.wantServer("a", settings+"|@ugly", `[["inspect"],300,true]`)

	a.setInPanel("db", "null")
	e.Run("mcp", "set", "figma", "--timeout", "70") // another change does not bring it back
	a.wantTask("after a deletion", figma)
	b.wantTask("after the other's deletion", tools(ofB, figma))
	e.wantServer("b", settings, untouched)
	e.Run("-C", "a", "mcp", "enable", "db")
}

// An editor such as JetBrains has no companion. A first task is then offered too much, but no call goes astray.
func TestWithoutTheCompanionNoCallGoesToAnotherProject(t *testing.T) {
	e := newEditor(t)
	e.addProjects("a", "b")
	e.uninstallCompanion()
	e.start()
	b := e.open("b")
	b.wantTask("at first", tools(ofB, ofA, figma))
	b.wantCall("db", "the call was not sent")
	b.wantCall("db-b", b.inOwnFolder())
	b.awaitTask("once a task is on record", tools(ofB, figma))
}
