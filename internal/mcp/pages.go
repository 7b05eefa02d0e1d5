package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// MaxItems bounds one list.
const MaxItems = 100_000

// ErrEndless is the error for a list that is not followed to its end.
var ErrEndless = errors.New("the list has no end")

// ErrTooManyItems is the error for a list that is longer than MaxItems.
var ErrTooManyItems = fmt.Errorf("the list is over the limit of %d items", MaxItems)

// ListMethods are the requests that return a paged list.
var ListMethods = []string{"tools/list", "resources/list", "resources/templates/list", "prompts/list"}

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

// CapabilityOf returns the capability that announces a method, such as "tools" for tools/list.
func CapabilityOf(method string) string {
	capability, _, _ := strings.Cut(method, "/")
	return capability
}

// Items returns an array's first MaxItems items. Anything else has none.
func Items(array gjson.Result) []gjson.Result { return firstItems(array, MaxItems) }

func firstItems(array gjson.Result, limit int) []gjson.Result {
	var items []gjson.Result
	if array.IsArray() {
		array.ForEach(func(_, item gjson.Result) bool {
			items = append(items, item)
			return len(items) < limit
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

// Add takes the result that holds a page, and returns the next one's cursor as JSON, or "" at the
// end.
func (p *Pages) Add(page gjson.Result) (cursor string, err error) {
	items := config.Field(page, ListKey(p.Method))
	if p.cursors == nil {
		p.first = items.Raw
	} else if p.cursors[len(p.cursors)-1] == emptyCursor && items.Raw == p.first {
		return "", nil // this server did mean the end by an empty cursor, and has begun again
	}
	p.Items = append(p.Items, firstItems(items, MaxItems+1)...)
	p.size += len(page.Raw)

	next := config.Field(page, "nextCursor")
	switch {
	case len(p.Items) > MaxItems:
		return "", ErrTooManyItems
	case !p.leadsOn(page, next):
		return "", nil
	case slices.Contains(p.cursors, next.Raw):
		return "", fmt.Errorf("%w: it repeats a cursor", ErrEndless)
	case len(p.cursors)+1 >= diag.MaxPages || p.size > diag.MaxMessageSize:
		return "", fmt.Errorf("%w within the limits of %d pages, %d items and %d MiB",
			ErrEndless, diag.MaxPages, MaxItems, diag.MaxMessageSize>>20)
	}
	p.cursors = append(p.cursors, next.Raw)
	return next.Raw, nil
}

const emptyCursor = `""`

// leadsOn reports whether a page's cursor names another page.
func (p *Pages) leadsOn(page, cursor gjson.Result) bool {
	if cursor.Type == gjson.Null {
		return false
	}
	// Older servers end a list with an empty cursor. In StatelessProtocol, whose results have a
	// type, it is a cursor like any other.
	emptyLeadsOn := page.Get("resultType").Exists() && !slices.Contains(p.cursors, emptyCursor)
	return cursor.String() != "" || emptyLeadsOn
}
