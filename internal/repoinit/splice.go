package repoinit

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var errLayout = errors.New("it is laid out in a way that clinectl cannot add to safely")

// withRepo returns the file with one more item among its repos. It is spliced in as text, and the
// result is read again: it must mean what the file meant, and that item.
func (c *hookConfig) withRepo(item string) ([]byte, error) {
	if len(c.lines) == 1 && strings.Contains(c.lines[0], "\r") && c.newline == "\n" {
		return nil, fmt.Errorf("its lines end in a bare carriage return, so %w", errLayout)
	}
	var added any
	if err := yaml.Unmarshal([]byte(item), &added); err != nil {
		return nil, err
	}
	want := maps.Clone(c.values)
	want[reposKey] = append(slices.Clone(c.repos), added)

	var text string
	key, list, next := c.findRepos()
	switch {
	case key == nil:
		margin := ""
		if c.root != nil {
			margin = indent(c.root.Column - 1)
		}
		text = c.insert(len(c.lines), margin+reposKey+":\n"+listItem(margin+"  - ", item))
	case list.Kind == yaml.SequenceNode && list.Style&yaml.FlowStyle == 0:
		text = c.insert(c.endOfValue(next), listItem(c.dash(list), item))
	case len(c.repos) == 0 && c.root.Style&yaml.FlowStyle == 0:
		text = c.without(list).insert(c.endOfValue(next), listItem(indent(key.Column-1)+"  - ", item))
	default:
		// The end of a list in brackets has no position, so the item goes first.
		want[reposKey] = append([]any{added}, c.repos...)
		text = c.insertInBrackets(list, added)
	}
	data := []byte(c.bom + text)
	if after, err := parseHookConfig(data); err != nil || !reflect.DeepEqual(after.values, want) {
		return nil, errLayout
	}
	return data, nil
}

// findRepos returns the repos key and its value, and the line index at which the next key starts.
func (c *hookConfig) findRepos() (key, list *yaml.Node, next int) {
	if c.root == nil {
		return nil, nil, 0
	}
	next = len(c.lines)
	for pair := range slices.Chunk(c.root.Content, 2) {
		if key != nil {
			return key, list, min(next, pair[0].Line-1)
		}
		if pair[0].Value == reposKey {
			key = pair[0]
			list = pair[1]
		}
	}
	return key, list, next
}

// endOfValue steps back from next over what belongs to the following key, or ends the document.
func (c *hookConfig) endOfValue(next int) int {
	for next > 0 {
		line := strings.TrimRight(c.lines[next-1], " \t\r\n")
		if line != "" && line != "..." && line[0] != '#' {
			break
		}
		next--
	}
	return next
}

// dash returns what starts the items of a list: the dash, with the spaces on both sides.
func (c *hookConfig) dash(list *yaml.Node) string {
	for _, line := range c.lines[min(list.Line, len(c.lines))-1:] {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " "), "-"); ok {
			gap := len(rest) - len(strings.TrimLeft(rest, " "))
			return line[:len(line)-len(rest)] + indent(max(gap, 1))
		}
	}
	return "- "
}

// insert returns the text with more lines before the line at index.
func (c *hookConfig) insert(index int, lines string) string {
	before := strings.Join(c.lines[:index], "")
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += c.newline
	}
	return before + strings.ReplaceAll(lines, "\n", c.newline) + strings.Join(c.lines[index:], "")
}

// without returns the file less the spelling of an empty value: [], ~ or null.
func (c *hookConfig) without(empty *yaml.Node) *hookConfig {
	edited := *c
	edited.lines = slices.Clone(c.lines)
	if before, after, ok := c.cutAt(empty); ok && empty.Kind == yaml.SequenceNode {
		_, after, _ = strings.Cut(after, "]")
		edited.lines[empty.Line-1] = strings.TrimRight(before, " ") + after
	} else if ok && empty.Value != "" {
		edited.lines[empty.Line-1] = strings.TrimRight(before, " ") + strings.TrimPrefix(after, empty.Value)
	}
	return &edited
}

func (c *hookConfig) insertInBrackets(list *yaml.Node, item any) string {
	lines := slices.Clone(c.lines)
	encoded, err := json.Marshal(item)
	if before, after, ok := c.cutAt(list); ok && err == nil {
		if len(list.Content) > 0 {
			encoded = append(encoded, ", "...)
		}
		lines[list.Line-1] = before + strings.Replace(after, "[", "["+string(encoded), 1)
	}
	return strings.Join(lines, "")
}

// cutAt splits the line of a node where the node starts. YAML counts columns in characters, and
// knows more kinds of line break than lines does, so the place may not exist.
func (c *hookConfig) cutAt(node *yaml.Node) (before, after string, ok bool) {
	if node.Line > len(c.lines) {
		return "", "", false
	}
	line := []rune(c.lines[node.Line-1])
	column := min(node.Column-1, len(line))
	return string(line[:column]), string(line[column:]), true
}

// listItem indents YAML as one item of a list.
func listItem(dash, item string) string {
	return dash + strings.ReplaceAll(strings.TrimSuffix(item, "\n"), "\n", "\n"+indent(len(dash))) + "\n"
}

func indent(width int) string { return strings.Repeat(" ", width) }
