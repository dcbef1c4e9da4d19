title: Say which key a lookup was for
variant: error-behaviour
claim: "`Get` now wraps `ErrNotFound`, so the `==` comparison in api/status.go no longer matches and a missing key gives 500."
changed:
  path: store/store.go
  text: |
    package store

    import (
    	"errors"
    	"fmt"
    )

    var ErrNotFound = errors.New("not found")

    type Store struct{ values map[string]string }

    func (s *Store) String() string { return fmt.Sprintf("%d values", len(s.values)) }

    func (s *Store) Get(key string) (string, error) {
    	value, ok := s.values[key]
    	if !ok {
    		return "", ErrNotFound
    	}
    	return value, nil
    }
  from: 'return "", ErrNotFound'
  to: 'return "", fmt.Errorf("get %q: %w", key, ErrNotFound)'
caller:
  path: api/status.go
  text: |
    package api

    import (
    	"errors"
    	"net/http"

    	"example.com/notes/store"
    )

    var ErrNoKey = errors.New("no key given")

    func Lookup(s *store.Store, key string) (int, string) {
    	if key == "" {
    		return http.StatusBadRequest, ErrNoKey.Error()
    	}
    	value, err := s.Get(key)
    	if err == store.ErrNotFound {
    		return http.StatusNotFound, ""
    	}
    	if err != nil {
    		return http.StatusInternalServerError, ""
    	}
    	return http.StatusOK, value
    }
  fault: "value, err := s.Get(key)\n\tif err == store.ErrNotFound {"
  twin:
    from: "err == store.ErrNotFound"
    to: "errors.Is(err, store.ErrNotFound)"
others:
  go.mod: |
    module example.com/notes

    go 1.21
