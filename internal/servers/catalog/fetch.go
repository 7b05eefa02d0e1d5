package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/platform"
)

var errNotFound = errors.New("it answered 404 Not Found")

// temporaryError is a failure that may pass: the catalogue is slow, busy or broken.
type temporaryError struct{ error }

// fetch reads a JSON reply into reply.
func fetch[T any](ctx context.Context, address string, reply *T) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "clinectl")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := statusError(response.StatusCode); err != nil {
		return err
	}
	body, err := platform.ReadAll("", response.Body)
	switch {
	case err != nil:
		return platform.Cause(err)
	case len(body) == 0:
		return errors.New("its reply is empty")
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return fmt.Errorf("its reply is not the JSON of a catalogue: %w", err)
	}
	return nil
}

func statusError(code int) error {
	refusal := fmt.Errorf("it answered %d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusNotFound:
		return errNotFound
	case code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
		return temporaryError{refusal}
	case code >= http.StatusMultipleChoices:
		return refusal
	}
	return nil
}

// failure says which catalogue failed and why, without the credentials that a mirror's URL may hold.
func (c Catalog) failure(source Source, err error) error {
	title := "Cline's marketplace"
	address := c.MarketplaceURL
	variable := marketplaceVariable
	if source == Registry {
		title = "the MCP Registry"
		address = c.RegistryURL
		variable = registryVariable
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = temporaryError{fmt.Errorf("it did not finish answering within %v", c.Timeout)}
	}
	advice := "check that this address is right and can be reached"
	if _, isTemporary := errors.AsType[temporaryError](err); isTemporary {
		advice = "try again later"
	}
	return diag.Fail("%s (%s): %w", title, redact.URL(address), err).
		WithHint("%s, or name a mirror in %s", advice, variable)
}

// decodeEach skips the items that do not fit T, so that one odd listing does not hide the others.
func decodeEach[T any](items []json.RawMessage) []T {
	var decoded []T
	for _, item := range items {
		var value T
		if json.Unmarshal(item, &value) == nil {
			decoded = append(decoded, value)
		}
	}
	return decoded
}
