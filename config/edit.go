package config

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Encode returns the entry for s in the flat form, which every host loads.
func Encode(s Server) string {
	entry := "{}"
	for _, field := range slices.Concat(launchFields(s), optionFields(s)) {
		if field.Raw != "" {
			entry, _ = sjson.SetRaw(entry, field.Key, field.Raw) // it fails only on an empty path
		}
	}
	return entry
}

// launchFields are those that the nested form keeps under "transport".
func launchFields(s Server) []Setting {
	return []Setting{
		{"type", Raw(s.Type)},
		{"command", rawIf(s.Command != "", s.Command)},
		{"args", rawIf(len(s.Args) > 0, s.Args)},
		{"cwd", rawIf(s.Cwd != "", s.Cwd)},
		{"env", rawIf(len(s.Env) > 0, s.Env)},
		{"url", rawIf(s.URL != "", s.URL)},
		{"headers", rawIf(len(s.Headers) > 0, s.Headers)},
	}
}

func optionFields(s Server) []Setting {
	return []Setting{
		{"timeout", rawIf(s.Timeout != 0, s.Timeout)},
		{"disabled", rawIf(s.Disabled, true)},
		{"autoApprove", rawIf(len(s.AutoApprove) > 0, s.AutoApprove)},
	}
}

func rawIf[T Value](present bool, value T) string {
	if !present {
		return ""
	}
	return Raw(value)
}

// Put adds servers, and replaces the whole entry of any that is there already. Only the OAuth login
// survives, and only for the same origin.
func Put(data []byte, servers ...Server) ([]byte, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	var settings []Setting
	for _, server := range servers {
		raw := Encode(server)
		old, exists := doc.Lookup(server.Name)
		if exists && server.URL != "" && old.Server().SharesLogin(server) {
			raw = old.Login().AddTo(raw)
		}
		if !exists || !SameJSON(old.Value, gjson.Parse(raw)) {
			settings = append(settings, Setting{server.Name, raw})
		}
	}
	return Set(data, []string{ServersKey}, settings...)
}

// Remove deletes the named entries, valid or not. A name that is not there changes nothing.
func Remove(data []byte, names ...string) ([]byte, error) {
	settings := make([]Setting, len(names))
	for i, name := range names {
		settings[i].Key = name
	}
	return Set(data, []string{ServersKey}, settings...)
}

// Update rewrites only the fields that change alters, in the form that the entry has. Fields that
// clinectl does not know stay. A name that is not there changes nothing.
func Update(data []byte, name string, change func(*Server) error) ([]byte, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	entry, ok := doc.Lookup(name)
	if !ok {
		return data, nil
	}
	if !entry.Value.IsObject() {
		return nil, fmt.Errorf("the entry %q is %s, not an object", name, describe(entry.Value))
	}
	before := entry.Server()
	after := before.Clone()
	if err := change(&after); err != nil {
		return nil, err
	}
	entryPath := []string{ServersKey, name}
	launchPath := entry.launchPath()
	editor := editor{data: data}
	for _, field := range changedFields(launchFields(before), launchFields(after)) {
		switch {
		case field.Key == "env" && field.Raw != "":
			editor.set(append(slices.Clip(launchPath), field.Key), changedPairs(before.Env, after.Env)...)
		case field.Key == "headers" && field.Raw != "":
			editor.set(append(slices.Clip(launchPath), field.Key), changedPairs(before.Headers, after.Headers)...)
		default:
			editor.set(launchPath, field)
		}
	}
	for _, field := range changedFields(optionFields(before), optionFields(after)) {
		// Disabling appends the key, so only a last key is ours to take away again.
		enables := field.Key == "disabled" && field.Raw == ""
		if enables && lastKey(entry.Value) != "disabled" {
			field.Raw = Raw(false)
		}
		editor.set(entryPath, field)
	}
	return editor.data, editor.err
}

func lastKey(object gjson.Result) string {
	members := Members(object)
	return members[len(members)-1].Key.Str
}

// Switch disables or enables an entry.
func Switch(data []byte, name string, disabled bool) ([]byte, error) {
	return Update(data, name, func(server *Server) error {
		server.Disabled = disabled
		return nil
	})
}

// SpellType writes an entry's transport as Cline spells it, where it was implied or misspelled.
func SpellType(data []byte, name string) ([]byte, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	entry, ok := doc.Lookup(name)
	if !ok || !entry.Value.IsObject() {
		return data, nil
	}
	return Set(data, entry.launchPath(), Setting{"type", Raw(entry.Server().Type)})
}

// launchPath leads to the object that says how to start or dial the server.
func (e Entry) launchPath() []string {
	if e.Nested() {
		return []string{ServersKey, e.Name, "transport"}
	}
	return []string{ServersKey, e.Name}
}

// editor chains calls of Set and keeps the first error.
type editor struct {
	data []byte
	err  error
}

func (e *editor) set(path []string, settings ...Setting) {
	if e.err == nil && len(settings) > 0 {
		e.data, e.err = Set(e.data, path, settings...)
	}
}

func changedFields(before, after []Setting) []Setting {
	return slices.DeleteFunc(after, func(field Setting) bool { return slices.Contains(before, field) })
}

func changedPairs(before, after map[string]string) []Setting {
	var settings []Setting
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[key]; !kept {
			settings = append(settings, Setting{Key: key})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if old, had := before[key]; !had || old != after[key] {
			settings = append(settings, Setting{key, Raw(after[key])})
		}
	}
	return settings
}
