package secrets

import (
	"errors"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"
)

// smallKeychain has the size limit of Windows' keychain. It fails once writesLeft is used up.
type smallKeychain struct {
	values     map[string]string
	writesLeft int
}

func (k *smallKeychain) get(name string) (string, error) {
	value, found := k.values[name]
	if !found {
		return "", keyring.ErrNotFound
	}
	return value, nil
}

func (k *smallKeychain) set(name, value string) error {
	if len(value) > 2560 {
		return keyring.ErrSetDataTooBig
	}
	if k.writesLeft == 0 {
		return errors.New("locked")
	}
	k.writesLeft--
	k.values[name] = value
	return nil
}

func (k *smallKeychain) remove(name string) error {
	delete(k.values, name)
	return nil
}

func TestLongValuesFitASmallKeychain(t *testing.T) {
	chain := &smallKeychain{values: map[string]string{}, writesLeft: -1}
	for _, step := range []struct {
		value string
		items int
	}{
		{strings.Repeat("é€", 1000), 4},
		{strings.Repeat("x", maxValueSize), 34},
		{"parts ABCDEFGH 2", 1},
		{strings.Repeat("y", 2561), 3},
	} {
		if err := writeWhole(chain, "docs.login", step.value); err != nil {
			t.Fatal(err)
		}
		got, err := readWhole(chain, "docs.login")
		if got != step.value || len(chain.values) != step.items {
			t.Errorf("%d bytes came back as %d, in %d items: %v",
				len(step.value), len(got), len(chain.values), err)
		}
	}
	if err := removeWhole(chain, "docs.login"); err != nil || len(chain.values) > 0 {
		t.Errorf("%d items are left: %v", len(chain.values), err)
	}
}

func TestAFailedWriteKeepsTheOldValue(t *testing.T) {
	old := strings.Repeat("o", 5000)
	for writes := range 4 {
		chain := &smallKeychain{values: map[string]string{}, writesLeft: 4 + writes}
		if err := writeWhole(chain, "docs.login", old); err != nil {
			t.Fatal(err)
		}
		if writeWhole(chain, "docs.login", strings.Repeat("n", 5000)) == nil {
			t.Fatalf("with %d writes left, the failure was not reported", writes)
		}
		if got, _ := readWhole(chain, "docs.login"); got != old || len(chain.values) != 4 {
			t.Errorf("with %d writes left, the old value is not all that is kept", writes)
		}
	}
}
