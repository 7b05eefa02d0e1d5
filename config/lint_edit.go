package config

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
	"clinectl/internal/launcher"
)

func replace(value gjson.Result, raw string) []diag.Edit {
	return []diag.Edit{{Start: value.Index, End: end(value), New: raw}}
}

// children returns the members of an object, or the items of a list with each as its own key.
func children(container gjson.Result) []Member {
	members := Members(container)
	for _, item := range Items(container) {
		members = append(members, Member{item, item})
	}
	return members
}

// parentOf returns the object or list, at or below root, that holds value.
func parentOf(root, value gjson.Result) gjson.Result {
	for _, child := range children(root) {
		if child.Value.Index < value.Index && value.Index < end(child.Value) {
			return parentOf(child.Value, value)
		}
	}
	return root
}

// cut removes a value from its container, with its key and one comma. Earlier members with that key
// go too, since the last of them would count in its place.
func cut(container, value gjson.Result) []diag.Edit {
	members := children(container)
	key := memberOf(members, value).Key
	isKept := func(m Member) bool {
		return m.Value.Index != value.Index && (container.IsArray() || m.Key.Str != key.Str)
	}
	firstKept := slices.IndexFunc(members, isKept)
	if firstKept < 0 {
		return []diag.Edit{{Start: container.Index + 1, End: end(container) - 1}}
	}
	var edits []diag.Edit
	if firstKept > 0 {
		// Reaching one byte into the next member makes this clash with a cut of that one, which counts on the same comma.
		next := members[firstKept].Key
		edits = append(edits, diag.Edit{Start: members[0].Key.Index, End: next.Index + 1, New: next.Raw[:1]})
	}
	for i := firstKept + 1; i < len(members); i++ {
		if !isKept(members[i]) {
			edits = append(edits, diag.Edit{Start: end(members[i-1].Value), End: end(members[i].Value)})
		}
	}
	return edits
}

func memberOf(members []Member, value gjson.Result) Member {
	return members[slices.IndexFunc(members, func(m Member) bool { return m.Value.Index == value.Index })]
}

// separator returns what goes between the member or item that starts with first and a new one beside it.
func (l *linter) separator(first gjson.Result) string {
	lead := spaceBefore(l.text, first.Index)
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		return "," + l.layout.eol + lead[i+1:]
	}
	return "," + l.layout.space()
}

// insertBefore puts a member or an item before the one that starts with first.
func (l *linter) insertBefore(first gjson.Result, raw string) []diag.Edit {
	// Replacing the neighbour's first byte makes this clash with any other edit that counts on the neighbour.
	return []diag.Edit{{Start: first.Index, End: first.Index + 1, New: raw + l.separator(first) + first.Raw[:1]}}
}

func (l *linter) member(key, raw string) string { return Raw(key) + l.layout.colon + raw }

// list lays strings out on one line.
func (l *linter) list(items []string) string {
	return l.layout.inline().render(parseValue(Raw(items)), "")
}

// addType gives an entry that has no "type" one.
func (e entryLinter) addType(transport Transport) []diag.Edit {
	return e.insertBefore(e.launch[0].Key, e.member("type", Raw(transport)))
}

// splitCommand makes the first word the command, and puts the others before the arguments.
func (e entryLinter) splitCommand(command gjson.Result, words []string) []diag.Edit {
	edits := replace(command, Raw(words[0]))
	args := lastValue(e.launch, "args")
	switch items := Items(args); {
	case len(words) == 1:
		return edits
	case !args.Exists():
		edits[0].New += e.separator(memberOf(e.launch, command).Key) + e.member("args", e.list(words[1:]))
		return edits
	case !args.IsArray():
		return nil
	case items == nil:
		return append(edits, replace(args, e.list(words[1:]))...)
	default:
		return append(edits, e.insertItems(items[0], words[1:])...)
	}
}

// insertItems puts strings into a list, before one of its items.
func (l *linter) insertItems(before gjson.Result, words []string) []diag.Edit {
	raws := make([]string, len(words))
	for i, word := range words {
		raws[i] = Raw(word)
	}
	return l.insertBefore(before, strings.Join(raws, l.separator(before)))
}

// replaceWord rewrites the argument that holds a word of the command line.
func (e entryLinter) replaceWord(word launcher.Word, text string) []diag.Edit {
	return replace(e.args[word.Arg], Raw(launcher.Replace(e.server.Args, word, text)[word.Arg]))
}

// flatten moves the fields under "transport" up into the entry, unless the entry has launch
// fields of its own: Cline ignores those now, and they would be overridden or take effect.
func (e entryLinter) flatten() []diag.Edit {
	takesEffect := func(m Member) bool { return isLaunchKey(m.Key.Str) && m.Key.Str != "type" }
	repeatsKey := len(Distinct(e.fields)) != len(e.fields)
	if !e.nested() || repeatsKey || slices.ContainsFunc(e.fields, takesEffect) {
		return nil
	}
	// The inner fields override these two. They go first, and the next round moves the rest.
	for _, key := range []string{"type", "transportType"} {
		if outer := lastValue(e.fields, key); outer.Exists() && lastValue(e.launch, "type").Exists() {
			return cut(e.Value, outer)
		}
	}
	key := memberOf(e.fields, e.holder).Key
	separator := e.separator(key)
	margin := ""
	if _, indent, ownLine := strings.Cut(separator, "\n"); ownLine {
		margin = indent
	}
	members := make([]string, len(e.launch))
	for i, member := range e.launch {
		if !isLaunchKey(member.Key.Str) {
			return nil
		}
		members[i] = member.Key.Raw + e.layout.colon + e.layout.like(member.Value).render(member.Value, margin)
	}
	return []diag.Edit{{Start: key.Index, End: end(e.holder), New: strings.Join(members, separator)}}
}

func isLaunchKey(key string) bool {
	return slices.Contains([]string{"type", "command", "args", "cwd", "env", "url", "headers"}, key)
}
