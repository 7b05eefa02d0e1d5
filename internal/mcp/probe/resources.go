package probe

import (
	"context"
	"encoding/base64"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
)

// Resource is something that a server offers to be read, or a template for the URIs of many.
type Resource struct {
	URI         string `json:"uri,omitempty"`
	URITemplate string `json:"uriTemplate,omitempty"`
	Name        string `json:"name"`
	Description string `json:"description"`
	MIMEType    string `json:"mimeType"`
}

// Resources returns the server's resources and templates, from every page.
func (s *Session) Resources(ctx context.Context) (resources, templates []Resource, err error) {
	if !s.seen.greeting.Get("capabilities.resources").Exists() {
		return []Resource{}, []Resource{}, nil
	}
	if resources, err = s.listResources(ctx, "resources/list"); err == nil {
		templates, err = s.listResources(ctx, "resources/templates/list")
	}
	return resources, templates, err
}

func (s *Session) listResources(ctx context.Context, method string) ([]Resource, error) {
	var items []gjson.Result
	if page, ok := s.ask(ctx, method, ""); ok {
		later, cancel := context.WithTimeoutCause(ctx, host.Timeout(s.seen.Timeout), errTimeout)
		defer cancel()
		items, s.seen.err = s.follow(later, method, page)
	}
	switch err := s.seen.err; {
	case isOverLimit(err):
		return nil, overLimitError(method, err)
	case err != nil && !isMethodNotFound(err):
		return nil, s.seen.asError(ctx)
	}
	resources := make([]Resource, len(items))
	for i, item := range items {
		item = s.seen.maskJSON(item)
		resources[i] = Resource{
			URI:         item.Get("uri").Str,
			URITemplate: item.Get("uriTemplate").Str,
			Name:        item.Get("name").Str,
			Description: item.Get("description").Str,
			MIMEType:    item.Get("mimeType").Str,
		}
	}
	return resources, nil
}

// Content is one part of a resource: text, or else bytes.
type Content struct {
	URI      string  `json:"uri"`
	MIMEType string  `json:"mimeType"`
	Text     *string `json:"text,omitempty"`
	Blob     []byte  `json:"blob,omitempty"`
}

// Read returns the contents of a resource.
func (s *Session) Read(ctx context.Context, uri string) ([]Content, error) {
	result, ok := s.ask(ctx, methodRead, `{"uri":`+config.Raw(uri)+`}`)
	if !ok {
		return nil, s.seen.asError(ctx)
	}
	contents := []Content{}
	for _, item := range mcp.Items(s.seen.maskJSON(result).Get("contents")) {
		blob, err := base64.StdEncoding.DecodeString(item.Get("blob").Str)
		if err != nil {
			return nil, diag.Refuse("the server's blob is not base64: %w", err)
		}
		content := Content{URI: item.Get("uri").Str, MIMEType: item.Get("mimeType").Str, Blob: blob}
		if text := item.Get("text"); text.Exists() {
			content.Text = new(text.String())
		}
		contents = append(contents, content)
	}
	return contents, nil
}
