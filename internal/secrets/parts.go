package secrets

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zalando/go-keyring"
)

// The keychains of Windows and macOS refuse an item of more than about 2.5 kB, and a company's
// login is often twice that. Such a value is kept in several items. The item that has the
// secret's own name then holds a header, which says what the others are called.
const (
	partSize = 2000
	maxParts = maxValueSize/partSize + 1

	// No secret can be mistaken for a header, because a secret never holds a NUL.
	headerFormat = "\x00parts %s %d"
)

// items is a keychain's named values. Tests replace the system's by one with a known size limit.
type items interface {
	get(name string) (string, error)
	set(name, value string) error
	remove(name string) error
}

type systemItems struct{}

func (systemItems) get(name string) (string, error) { return keyring.Get(service, name) }
func (systemItems) set(name, value string) error    { return keyring.Set(service, name, value) }
func (systemItems) remove(name string) error        { return keyring.Delete(service, name) }

// partNames returns the items that a header names. It returns none for an ordinary value.
func partNames(name, header string) []string {
	var generation string
	var count int
	if _, err := fmt.Sscanf(header, headerFormat, &generation, &count); err != nil {
		return nil
	}
	var names []string
	for number := range min(count, maxParts) {
		names = append(names, fmt.Sprintf("%s#%s-%d", name, generation, number))
	}
	return names
}

// readWhole returns a value, whether it is kept in one item or in several.
func readWhole(chain items, name string) (string, error) {
	value, err := readOnce(chain, name)
	if errors.Is(err, keyring.ErrNotFound) {
		// Another process may have replaced the value after its header was read.
		return readOnce(chain, name)
	}
	return value, err
}

func readOnce(chain items, name string) (string, error) {
	value, err := chain.get(name)
	parts := partNames(name, value)
	if err != nil || len(parts) == 0 {
		return value, err
	}
	var whole strings.Builder
	for _, part := range parts {
		text, err := chain.get(part)
		if err != nil {
			return "", err
		}
		whole.WriteString(text)
	}
	return whole.String(), nil
}

// writeWhole replaces a value. If it fails, the old value is still there.
func writeWhole(chain items, name, value string) error {
	old, _ := chain.get(name) // an item that is missing has no parts to remove
	err := chain.set(name, value)
	if errors.Is(err, keyring.ErrSetDataTooBig) {
		err = writeParts(chain, name, value)
	}
	if err == nil {
		removeParts(chain, name, old)
	}
	return err
}

// writeParts uses new names and writes the header last, so that no reader sees a mix of two values.
func writeParts(chain items, name, value string) error {
	pieces := slices.Collect(slices.Chunk([]byte(value), partSize))
	if len(pieces) > maxParts {
		return keyring.ErrSetDataTooBig
	}
	generation := rand.Text()[:8]
	header := fmt.Sprintf(headerFormat, generation, len(pieces))
	for i, part := range partNames(name, header) {
		if err := chain.set(part, string(pieces[i])); err != nil {
			removeParts(chain, name, header)
			return err
		}
	}
	if err := chain.set(name, header); err != nil {
		removeParts(chain, name, header)
		return err
	}
	return nil
}

func removeWhole(chain items, name string) error {
	old, _ := chain.get(name) // an item that is missing has no parts to remove
	if err := chain.remove(name); err != nil {
		return err
	}
	removeParts(chain, name, old)
	return nil
}

// removeParts ignores failures: no header names these parts any more, so nothing reads them.
func removeParts(chain items, name, header string) {
	for _, part := range partNames(name, header) {
		_ = chain.remove(part)
	}
}
