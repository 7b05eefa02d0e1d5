package skills

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

var legacyOnly = host.Set{host.Legacy}

// checker finds what the hosts' parsers refuse in YAML that the Go parser accepts. It unmasks the values on its way.
type checker struct {
	document
	faults  []fault
	counts  map[string]int // of faults, by their hosts
	anchors map[*yaml.Node]*anchor
	size    int // of all that was read so far, with aliases expanded
}

// anchor holds the counts by which the SDK hosts' parser detects an alias bomb.
type anchor struct{ uses, weight, size int }

func (d document) check() []fault {
	c := &checker{document: d, faults: d.passed, counts: map[string]int{}, anchors: map[*yaml.Node]*anchor{}}
	if i := strings.IndexFunc(d.text[d.start:], isUnprintable); i >= 0 {
		c.add(legacyOnly, d.start+i, "the frontmatter holds a raw control character", "delete the character")
	}
	if d.root != nil {
		c.visit(d.root, 0, 1)
	}
	if c.size > diag.MaxFileSize {
		c.faults = append(c.faults,
			limitFault(d.start, fmt.Sprintf("the frontmatter's aliases expand to more than %d MiB", diag.MaxFileSize>>20)))
	}
	return c.faults
}

func (c *checker) add(hosts host.Set, offset int, cause, hint string) {
	c.record(fault{hosts: hosts, offset: offset, cause: cause, hint: hint})
}

// record keeps the first faults of each host, which are enough for its verdict.
func (c *checker) record(f fault) {
	c.counts[f.hosts.String()]++
	if c.counts[f.hosts.String()] <= maxPerRule {
		c.faults = append(c.faults, f)
	}
}

// visit checks a node whose continuation lines need indent spaces; inside brackets indent is -1.
func (c *checker) visit(node *yaml.Node, indent, depth int) {
	offset := c.offsetOf(node)
	sizeBefore := c.size
	if depth > diag.MaxNesting && len(node.Content) > 0 {
		if len(c.faults) == 0 || !c.faults[len(c.faults)-1].limit {
			c.faults = append(c.faults, tooDeep(offset))
		}
		return
	}
	if node.Anchor != "" {
		c.anchors[node] = &anchor{uses: 1}
		defer func() { c.anchors[node].size = c.size - sizeBefore }()
	}
	c.size += len(node.Value) + 1
	c.checkTag(node, offset)
	c.checkContinuation(node, offset, indent)
	switch node.Kind {
	case yaml.AliasNode:
		c.checkAlias(node, offset)
	case yaml.ScalarNode:
		if node.Style&yaml.DoubleQuotedStyle != 0 && strings.Contains(node.Value, maskedBackslash+"'") {
			c.add(host.All, offset, `\' is not an escape inside double quotes`, "")
		}
		node.Value = unmask(node)
	default:
		c.visitChildren(node, indent, depth)
	}
}

func (c *checker) visitChildren(node *yaml.Node, indent, depth int) {
	switch {
	case indent < 0 || node.Style&yaml.FlowStyle != 0:
		indent = -1
	case node.Kind == yaml.MappingNode:
		indent = node.Content[0].Column // the mapping's own column may be that of its anchor
	default:
		indent = node.Column
	}
	seen := map[string]kind{}
	for i, child := range node.Content {
		c.visit(child, indent, depth+1)
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			c.checkKey(child, seen)
		}
	}
}

// checkKey finds a repeated key. Legacy compares keys as text; the SDK hosts tell 1 from "1".
func (c *checker) checkKey(key *yaml.Node, seen map[string]kind) {
	name := key.Value
	kind := kindOf(key, host.CLI)
	switch kind {
	case kindNull:
		name = "null"
	case kindBoolean:
		name = strings.ToLower(name)
	case kindNumber:
		if number, err := strconv.ParseFloat(name, 64); err == nil {
			name = strconv.FormatFloat(number, 'f', -1, 64)
		}
	default:
	}
	if earlier, repeated := seen[name]; repeated {
		hosts := host.Where(func(h host.Host) bool { return h == host.Legacy || earlier == kind })
		c.add(hosts, c.offsetOf(key), fmt.Sprintf("the key %s is given twice", quoteShort(key.Value)), "keep one of the two")
	}
	seen[name] = kind
}

func (c *checker) checkTag(node *yaml.Node, offset int) {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && strings.HasPrefix(c.text[offset:], "!") {
		node.Style = yaml.TaggedStyle
		node.Tag = "!" // the Go parser forgets this tag, which makes any value text
	}
	if node.Style&yaml.TaggedStyle == 0 {
		return
	}
	known := map[string]kind{"!!str": kindString, "!!int": kindNumber, "!!float": kindNumber, "!!bool": kindBoolean, "!!null": kindNull,
		"!!seq": kindList, "!!map": kindMapping}
	if node.Tag != "!" && known[node.Tag] != kindOf(node, host.Legacy) {
		c.add(legacyOnly, offset, "a value that starts with ! is read as a YAML tag, and this one is unknown", "")
	}
}

// checkContinuation finds a quoted or bracketed value that goes on in a line with too little indentation.
func (c *checker) checkContinuation(node *yaml.Node, offset, indent int) {
	if node.Style&blockStyles != 0 && node.Column <= indent {
		c.add(host.All, offset, "the | or > of a block is not on the line of its key", "move it up, after the colon")
	}
	if indent <= 0 || node.Style&(quotedStyles|yaml.FlowStyle) == 0 {
		return
	}
	start := skipProperties(c.text, offset)
	flow := node.Style&yaml.FlowStyle != 0
	if start == len(c.text) {
		return
	}
	value := c.text[:quotedEnd(c.text, start)]
	if flow {
		value = c.text[:flowEnd(c.text, start)]
	}
	for at := nextLine(value, start); at < len(value); at = nextLine(value, at) {
		line := value[at:lineEnd(value, at)]
		depth := indentOf(line)
		content := strings.TrimLeft(line, " \t")
		closes := depth == indent-1 && at+len(line) == len(value) && len(content) == 1
		if depth < indent && depth < len(line) && (!flow || content != "" && content[0] != '#' && !closes) {
			hosts := host.SDK
			// Legacy minds only where the line break falls inside a value without quotes.
			if before := strings.TrimRight(value[:at], " \t\r\n"); flow && !strings.ContainsAny(before[len(before)-1:]+content[:1],
				`[]{},:"'`) && commentStart(before, lineStart(before, len(before))) == len(before) {
				hosts = host.All
			}
			c.record(fault{hosts: hosts, offset: at, indent: indent + 1 - depth,
				cause: "this line continues the value above it but is not indented", hint: "indent the line"})
		}
	}
}

func (c *checker) checkAlias(node *yaml.Node, offset int) {
	target := c.anchors[node.Alias]
	if target == nil {
		return
	}
	c.size = min(c.size+target.size, diag.MaxFileSize+1)
	target.uses++
	if target.uses == 2 {
		target.weight = min(c.weight(node.Alias), host.MaxAliasUses)
	}
	isOverLimit := target.uses*target.weight > host.MaxAliasUses
	isFirstUseOver := target.uses == 2 || (target.uses-1)*target.weight <= host.MaxAliasUses
	if isOverLimit && isFirstUseOver {
		c.add(host.SDK, offset, fmt.Sprintf("aliases repeat one value more than %d times", host.MaxAliasUses),
			"write the values out, or move them to a file beside the skill")
	}
}

func (c *checker) weight(node *yaml.Node) int {
	if node.Kind == yaml.ScalarNode {
		return 1
	}
	if target := c.anchors[node.Alias]; target != nil {
		return target.uses * target.weight
	}
	heaviest := 0
	for _, child := range node.Content {
		heaviest = max(heaviest, c.weight(child))
	}
	return heaviest
}
