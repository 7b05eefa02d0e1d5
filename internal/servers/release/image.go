package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// engineOptions choose the engine that has the image.
const engineOptions = "--host --context --config --tls --tlsverify --connection --url --remote"

// askEngine returns the digest under which the image's registry knows the copy that the engine has.
func (q query) askEngine(ctx context.Context, image string) (string, error) {
	described, err := q.inspect(ctx, image)
	if err != nil {
		if complaint := strings.ToLower(err.Error()); strings.Contains(complaint, "no such image") ||
			strings.Contains(complaint, "image not known") {
			err = fmt.Errorf("%w; an image is pinned to the copy on this machine, so pull it first", err)
		}
		return "", err
	}
	var digests []string
	for _, reference := range described.Get("RepoDigests").Array() {
		if repository, digest, _ := strings.Cut(reference.Str, "@"); q.isRepository(repository) {
			digests = append(digests, digest)
		}
	}
	if len(digests) == 0 {
		return "", errors.New("the image was built or tagged here, so it has no digest that its registry knows")
	}
	// Podman lists this platform's digest beside the one for all platforms, which it names only when asked by ID.
	if len(digests) > 1 {
		byID, err := q.inspect(ctx, described.Get("Id").Str)
		if shared := byID.Get("Digest").Str; err != nil || slices.Contains(digests, shared) {
			return shared, err
		}
	}
	return digests[0], nil
}

func (q query) inspect(ctx context.Context, image string) (gjson.Result, error) {
	output, err := q.run(ctx, "", q.line.Path, append(q.options(engineOptions), "image", "inspect", image)...)
	return gjson.Get(output, "0"), err
}

// isRepository reports whether the engine means the entry's image by this name. Docker leaves its own registry out.
// Podman writes the registry in which it found a short name, and "localhost" for what it has built.
func (q query) isRepository(repository string) bool {
	short := func(name string) string {
		return strings.TrimPrefix(strings.TrimPrefix(name, "docker.io/"), "library/")
	}
	registry, path, _ := strings.Cut(repository, "/")
	return registry != "localhost" && (short(repository) == short(q.name) || q.line.Program == "podman" && path == q.name)
}
