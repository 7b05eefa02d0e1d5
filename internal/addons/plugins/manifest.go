package plugins

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/addons"
	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

const (
	manifestSchema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
	serversSchema  = "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json"
)

// object is a JSON object. Of two members with one key it has the last, as JavaScript does.
type object map[string]gjson.Result

func objectOf(value gjson.Result) object {
	members := object{}
	value.ForEach(func(key, member gjson.Result) bool {
		members[key.Str] = member
		return true
	})
	return members
}

// unknownKey returns the first key that is not among known.
func (o object) unknownKey(known ...string) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !slices.Contains(known, key) {
			return key, true
		}
	}
	return "", false
}

func isText(value gjson.Result) bool { return value.Type == gjson.String }

func isTextList(value gjson.Result) bool {
	return value.IsArray() && !slices.ContainsFunc(value.Array(), func(item gjson.Result) bool { return !isText(item) })
}

func isTextObject(value gjson.Result) bool {
	for _, member := range objectOf(value) {
		if !isText(member) {
			return false
		}
	}
	return value.IsObject()
}

// readObject returns the members of a file that holds an object with this schema.
func readObject(file *addons.File, schema, dropped string) (object, bool) {
	if bytes.HasPrefix(file.Data, []byte(bom.Mark)) {
		report(file, 0, "the file starts with a byte order mark", dropped,
			"save it as UTF-8 without the mark", diag.Edit{End: len(bom.Mark)})
		return nil, false
	}
	err := json.Unmarshal(file.Data, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		report(file, max(int(syntax.Offset)-1, 0), "the file is not valid JSON ("+syntax.Error()+")", dropped,
			"correct it here; comments and a comma after the last item are not allowed")
		return nil, false
	}
	root := gjson.ParseBytes(file.Data)
	if !root.IsObject() {
		report(file, 0, "the file does not hold a JSON object", dropped, "put its fields between { and }")
		return nil, false
	}
	members := objectOf(root)
	given := members["$schema"]
	if given.Str == schema {
		return members, true
	}
	hint := fmt.Sprintf(`write: "$schema": %q`, schema)
	if given.Exists() {
		report(file, given.Index, `"$schema" is not the one that Cline knows`, dropped, hint)
	} else {
		report(file, 0, `"$schema" is missing`, dropped, hint, addSchema(file.Data, schema, members)...)
	}
	return nil, false
}

// addSchema plans the member first in the object, laid out like the one that follows it.
func addSchema(data []byte, schema string, members object) []diag.Edit {
	if len(members) == 0 {
		return nil
	}
	start := bytes.IndexByte(data, '{') + 1
	space := data[start : start+bytes.IndexByte(data[start:], '"')]
	return []diag.Edit{{Start: start, End: start, New: fmt.Sprintf(`%s"$schema": %q,`, space, schema)}}
}

var pluginName = lazy.Pattern(`^[a-z0-9]([a-z0-9.-]{0,62}[a-z0-9])?$`)

// readManifest returns the plugin's name, or "" if the CLI drops the plugin.
func readManifest(file *addons.File) string {
	const dropped = "the plugin"
	members, ok := readObject(file, manifestSchema, dropped)
	if !ok {
		return ""
	}
	before := len(file.Findings)
	name := members["name"]
	if !pluginName().MatchString(name.Str) || strings.Contains(name.Str, "--") || strings.Contains(name.Str, "..") {
		report(file, name.Index, `"name" is missing or not a valid name`, dropped,
			"write up to 64 lower-case letters and digits, with single hyphens or dots between them")
	}
	for _, key := range []string{"version", "description", "homepage", "repository", "license"} {
		if value := members[key]; value.Exists() && !isText(value) {
			report(file, value.Index, fmt.Sprintf("%q is not text", key), dropped, "write it in quotes")
		}
	}
	if keywords := members["keywords"]; keywords.Exists() && !isTextList(keywords) {
		report(file, keywords.Index, `"keywords" is not a list of texts`, dropped, `write it as ["one", "two"]`)
	}
	author := members["author"]
	_, hasUnknown := objectOf(author).unknownKey("name", "email", "url")
	if author.Exists() && (hasUnknown || !isTextObject(author)) {
		report(file, author.Index, `"author" is not an object of "name", "email" and "url"`, dropped,
			`write it as {"name": "…"}`)
	}
	if len(file.Findings) > before {
		return ""
	}
	return name.Str
}
