package mcp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// MaxItems bounds one list.
const MaxItems = 100_000

// ErrEndless is the error for a list that is not followed to its end.
var ErrEndless = errors.New("the list has no end")

// ListKey returns the field that holds the items of a paged list, or "" for any other method.
func ListKey(method string) string {
	switch method {
	case "tools/list":
		return "tools"
	case "resources/list":
		return "resources"
	case "resources/templates/list":
		return "resourceTemplates"
	case "prompts/list":
		return "prompts"
	}
	return ""
}

// Items returns an array's first MaxItems items. Anything else has none.
func Items(array gjson.Result) []gjson.Result {
	var items []gjson.Result
	if array.IsArray() {
		array.ForEach(func(_, item gjson.Result) bool {
			items = append(items, item)
			return len(items) < MaxItems
		})
	}
	return items
}

// Pages gathers the pages of one list. The caller asks for them.
type Pages struct {
	Method string
	Items  []gjson.Result

	first   string // the first page's items
	cursors []string
	size    int
}

// Add takes the result that holds a page, and returns the next one's cursor as JSON, or "" at the end.
func (p *Pages) Add(page gjson.Result) (cursor string, err error) {
	items, next := config.Field(page, ListKey(p.Method)), config.Field(page, "nextCursor")
	if p.cursors == nil {
		p.first = items.Raw
	} else if p.cursors[len(p.cursors)-1] == `""` && items.Raw == p.first {
		return "", nil // this server did mean the end by an empty cursor, and has begun again
	}
	p.Items, p.size = append(p.Items, Items(items)...), p.size+len(page.Raw)
	// Older servers end a list with an empty cursor. In StatelessProtocol, whose results have a type, it is one like any other.
	emptyCounts := page.Get("resultType").Exists() && !slices.Contains(p.cursors, `""`)
	switch {
	case next.Type == gjson.Null || next.String() == "" && !emptyCounts:
		return "", nil
	case slices.Contains(p.cursors, next.Raw):
		return "", fmt.Errorf("%w: it repeats a cursor", ErrEndless)
	case len(p.cursors)+1 >= diag.MaxPages || len(p.Items) >= MaxItems || p.size > diag.MaxMessageSize:
		return "", fmt.Errorf("%w within the limits of %d pages, %d items and %d MiB",
			ErrEndless, diag.MaxPages, MaxItems, diag.MaxMessageSize>>20)
	}
	p.cursors = append(p.cursors, next.Raw)
	return next.Raw, nil
}
