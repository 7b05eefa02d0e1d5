package redact

import (
	"encoding/json"
	"slices"
	"strings"

	"clinectl/internal/jsontext"
)

// Fields of Cline's OAuth state that help a diagnosis and hold no credential.
var openOAuthFields = []string{"lastError", "redirectUrl", "token_type", "scope", "clientId"}

// JSON masks the credentials in JSON text and leaves all other bytes. It reads no grammar beyond
// strings and brackets, so it also serves a file with comments or a syntax error.
func JSON(text string) string {
	type container struct {
		key   string
		items []string // the last strings of a list
	}
	var (
		masked     strings.Builder
		open       []container
		key        string
		oauthDepth int // how many containers are open outside "oauth"; 0 when not inside it
	)
	for text != "" {
		end := strings.IndexAny(text, `"{}[]`)
		if end < 0 {
			end = len(text)
		}
		between := text[:end]
		masked.WriteString(maskBetween(key, between))
		if strings.Contains(between, ",") {
			key = ""
		}
		text = text[end:]
		if text == "" {
			break
		}
		token := text[:1]
		switch token {
		case "{", "[":
			if key == "oauth" && oauthDepth == 0 {
				oauthDepth = len(open)
			}
			open = append(open, container{key: key})
			key = ""
		case "}", "]":
			open = open[:max(len(open)-1, 0)]
			if len(open) <= oauthDepth {
				oauthDepth = 0
			}
		default:
			token = text[:jsontext.StringEnd(text, 0)]
		}
		text = text[len(token):]
		if token[0] != '"' {
			masked.WriteString(token)
			continue
		}
		value := unquote(token)
		shown := value
		switch {
		case key == "" && strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), ":"):
			key = value
		case oauthDepth > 0 && !slices.Contains(openOAuthFields, key):
			shown = Mask
		case key != "" || len(open) == 0:
			shown = Value(key, value)
			key = ""
		default:
			list := &open[len(open)-1]
			shown = maskArg(list.items, value)
			if holdsNamedSecret(list.key, value) {
				shown = Mask
			}
			list.items = append(list.items[max(len(list.items)-userDistance, 0):], value)
		}
		if shown != value {
			token = jsontext.Quote(shown)
		}
		masked.WriteString(token)
	}
	return masked.String()
}

// maskBetween masks the text between strings: a number under a secret's name, a comment, unquoted text.
func maskBetween(key, between string) string {
	bare := strings.Trim(between, " \t\r\n:,")
	switch {
	case bare == "":
		return between
	case bare != "null" && !strings.Contains(bare, "\n") && holdsNamedSecret(key, bare):
		return strings.Replace(between, bare, Mask, 1)
	}
	return Text(between)
}

func unquote(token string) string {
	var value string
	if !strings.Contains(token, `\`) || json.Unmarshal([]byte(token), &value) != nil {
		return strings.TrimSuffix(token[1:], `"`)
	}
	return value
}

// holdsJSON is true of an object, a list of strings, and either of them quoted once more.
func holdsJSON(value string) bool {
	value = strings.TrimSpace(value)
	return strings.IndexAny(value, `{["`) == 0 && strings.Contains(value, `"`) && json.Valid([]byte(value))
}
