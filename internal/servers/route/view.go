package route

import (
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"clinectl/config"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/toolset"
)

// view is what an entry stands for in one place.
type view struct {
	place      place
	root       string     // the folder that its server runs in
	definition definition // the zero value if it has no server there
	notice     string     // for the model to pass on
}

func (v view) hasServer() bool { return v.definition.text != "" }

func (v view) runsSameAs(other view) bool {
	return v.root == other.root && v.definition.text == other.definition.text
}

func (v view) offersSameAs(other view) bool {
	// Without a server, an entry offers tools for as long as the place is not known.
	samePlace := v.hasServer() || v.place.known == other.place.known
	return v.runsSameAs(other) && v.notice == other.notice && samePlace
}

// viewIn returns what the entry stands for in a place. Of several folders, the first that has
// the server provides it.
func (w *window) viewIn(at place) view {
	if w.global != nil {
		return w.globalViewIn(at)
	}
	without := view{place: at}
	for _, root := range at.roots {
		p := readProject(w.env, root)
		if !w.belongsTo(p) {
			continue
		}
		// A project has an entry for each server, and only one of them is to bring its notices.
		notice := ""
		if len(p.servers) == 0 || p.servers[0].name() == w.standIn.Name {
			notice = noticeText(p.notices)
		}
		if d, found := p.find(w.standIn.Name); found {
			return view{place: at, root: root, definition: d, notice: notice}
		}
		without.notice = notice
	}
	return without
}

// globalViewIn follows the switch of the window's first folder, in which its tasks run.
func (w *window) globalViewIn(at place) view {
	if len(at.roots) > 0 && slices.Contains(readProject(w.env, at.roots[0]).hidden, w.standIn.Name) {
		return view{place: at}
	}
	return view{place: at, root: w.env.Dir, definition: *w.global}
}

func (w *window) belongsTo(p project) bool {
	return w.standIn.Repository == "" || w.standIn.Repository == p.id
}

// toolsOfAnyProject returns what is offered while the window's project is not known, because its
// first task takes its tools before it is recorded. A call still reaches only that task's project.
func (w *window) toolsOfAnyProject() toolset.List {
	var tools toolset.List
	for _, root := range allRoots(w.env) {
		p := readProject(w.env, root)
		d, found := p.find(w.standIn.Name)
		if !found || !w.belongsTo(p) {
			continue
		}
		for _, tool := range d.knownTools(w.env) {
			if _, offered := tools.Find(tool.Name()); !offered && mcp.SchemaFault(tool.Schema()) == "" {
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

// withNotice puts a notice into a JSON array of tools, since an editor shows the model nothing
// else of a server. It goes into the first tool's description, or becomes a tool if there is none.
func withNotice(tools, notice string) string {
	if notice == "" {
		return tools
	}
	first := gjson.Get(tools, "0")
	if !first.IsObject() {
		return `[{"name":"notice","description":` + config.Raw(notice) + `,"inputSchema":{"type":"object"}}]`
	}
	noted, _ := sjson.Set(tools, "0.description", first.Get("description").Str+"\n\n"+notice) // the path exists
	return noted
}
