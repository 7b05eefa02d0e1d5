//go:build unix

package baddays

import (
	"strings"

	"github.com/tidwall/gjson"
)

// difference is a way in which an outcome may differ from the plain server's.
type difference struct {
	name string
	// explains reports whether got differs from want, the plain server's outcome, in this way.
	explains func(w way, want, got outcome) bool
}

var errorAsResult = difference{
	name: "the same error comes as a result, for which Cline does not block the plugin",
	explains: func(w way, want, got outcome) bool {
		return w.usesPlugin() && isSameFailure(want, got)
	},
}

var errorWithDefinition = difference{
	name: "the same error comes with the whole definition, of which the model had only a part",
	explains: func(w way, want, got outcome) bool {
		return w.shortensTools() && isSameFailure(want, got) && strings.Contains(got.result, "inputSchema")
	},
}

// reworded allows a failure in other words, which must hold the given ones.
func reworded(words string) difference {
	return difference{
		name: "the same failure comes in other words",
		explains: func(_ way, want, got outcome) bool {
			return got.received == want.received && got.isFailure() && strings.Contains(got.result, words)
		},
	}
}

var refusedUnsent = difference{
	name: "the call is refused in other words, and does not reach the server either",
	explains: func(_ way, want, got outcome) bool {
		return want.received == "" && got.received == "" && got.isFailure()
	},
}

var refusedAsGone = difference{
	name: "a tool that the server has withdrawn is refused by name, without asking the server",
	explains: func(_ way, _, got outcome) bool {
		return got.received == "" && got.isFailure() && strings.Contains(got.result, "stale")
	},
}

var backAfterCrash = difference{
	name:     "a crashed server is back at the next call",
	explains: func(_ way, _, got outcome) bool { return got.hasEchoed() },
}

var toldOfRestart = difference{
	name: "an idle server was stopped and is back, and the model is told that its state is gone",
	explains: func(w way, want, got outcome) bool {
		mayStop := w.isOnDemand() || w.usesPlugin()
		hasRun := got.received == want.received && got.text(0) == "count 1"
		return mayStop && hasRun && strings.Contains(got.text(1), "lost")
	},
}

var toldOfLostState = difference{
	name: "the same result comes with a note that the server has lost its state, as the plain one has",
	explains: func(_ way, want, got outcome) bool {
		isSame := got.received == want.received && got.text(0) == want.text(0)
		return isSame && strings.Contains(got.text(1), "lost")
	},
}

// isSameFailure reports whether the same call has failed, with all the words of the plain error.
func isSameFailure(want, got outcome) bool {
	words := want.text(0)
	if rejection := gjson.Get(want.result, "error"); rejection.Exists() {
		words = rejection.Str
	}
	return got.received == want.received && got.isFailure() && strings.Contains(got.result, words)
}

func (o outcome) isFailure() bool {
	return gjson.Get(o.result, "error").Exists() || gjson.Get(o.result, "isError").Bool()
}

func (o outcome) hasEchoed() bool {
	return o.received == "echo {}\n" && o.text(0) == "echo has run"
}

// text returns one item of the result.
func (o outcome) text(index int) string {
	items := gjson.Get(o.result, "content.#.text").Array()
	if index >= len(items) {
		return ""
	}
	return items[index].Str
}
