package skills

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"clinectl/internal/cline/host"
	"clinectl/internal/lazy"
)

// kind is the JavaScript type that a host's parser gives a value, as a message names it.
type kind string

const (
	kindNull    kind = "nothing"
	kindString  kind = "text"
	kindNumber  kind = "a number"
	kindBoolean kind = "a boolean"
	kindList    kind = "a list"
	kindMapping kind = "a mapping"
	kindObject  kind = "an object" // a date or bytes, which only a tag makes
)

func (k kind) isStringOrNull() bool { return k == kindString || k == kindNull }

const specialFloats = `[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)`

var (
	// The YAML 1.2 core schema, which the SDK hosts use.
	sdkNumber = lazy.Pattern(`^(?:0o[0-7]+|0x[0-9a-fA-F]+|` +
		`[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|` + specialFloats + `)$`)
	// js-yaml also takes binary, signs before any base, and underscores anywhere but last.
	legacyNumber = lazy.Pattern(`^(?:[-+]?0(?:b[01_]+|o[0-7_]+|x[0-9a-fA-F_]+)|` +
		`(?:[-+]?[0-9][0-9_]*(?:\.[0-9_]*)?|\.[0-9_]+)(?:[eE][-+]?[0-9]+)?|` + specialFloats + `)$`)
)

func (f Field) kindOn(h host.Host) kind {
	if f.node == nil {
		return kindNull
	}
	return kindOf(f.node, h)
}

// kindOf does not ask the Go parser, whose schema has dates and octals that neither host has.
func kindOf(node *yaml.Node, h host.Host) kind {
	node = resolve(node)
	switch {
	case node.Kind == yaml.SequenceNode:
		return kindList
	case node.Kind == yaml.MappingNode:
		return kindMapping
	case node.Style&yaml.TaggedStyle != 0:
		return taggedKind(node, h)
	case node.Style&(quotedStyles|blockStyles) != 0:
		return kindString
	}
	return plainKind(node.Value, h)
}

// taggedKind gives text for a tag that is unknown or does not fit its value, as the SDK hosts do.
func taggedKind(node *yaml.Node, h host.Host) kind {
	plain := plainKind(node.Value, h)
	switch node.Tag {
	case "!!binary", "!!timestamp":
		return kindObject
	case "!!int", "!!float":
		if whole := !strings.ContainsAny(node.Value, ".e"); plain == kindNumber &&
			(whole == (node.Tag == "!!int") || whole && h == host.Legacy) {
			return plain
		}
	case "!!bool":
		if plain == kindBoolean {
			return plain
		}
	case "!!null":
		if plain == kindNull {
			return plain
		}
	}
	return kindString
}

func plainKind(value string, h host.Host) kind {
	switch value {
	case "", "~", "null", "Null", "NULL":
		return kindNull
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return kindBoolean
	}
	switch {
	case strings.IndexByte("+-.0123456789", value[0]) < 0:
		return kindString
	case h != host.Legacy && sdkNumber().MatchString(value),
		h == host.Legacy && legacyNumber().MatchString(value) && !strings.HasSuffix(value, "_"):
		return kindNumber
	}
	return kindString
}
