package valkey

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// endpoint is where a server is, and how to log in to it.
type endpoint struct {
	network  string // "tcp" or "unix"
	address  string
	useTLS   bool
	user     string
	password string
	database int
}

// errBadURL quotes nothing of the URL, any part of which may be a password.
var errBadURL = errors.New("the store's URL is not valid; write redis://[[user:]password@]host[:port][/db], the same with rediss://, " +
	"or unix://[[user:]password@]/path[?db=N], with special characters in the password percent-encoded")

// parseURL takes the forms in the manual and no others. The client library's own
// parser ignores options that it does not know, and obeys some that are unsafe.
func parseURL(location string) (endpoint, error) {
	parsed, err := url.Parse(location)
	// A # or ? in a password makes part of that pass for the host.
	if err != nil || parsed.Opaque != "" || strings.Contains(location, "#") || strings.Contains(parsed.RawQuery, "@") {
		return endpoint{}, errBadURL
	}
	options, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return endpoint{}, errBadURL
	}

	var at endpoint
	var database string
	switch parsed.Scheme {
	case "unix":
		if parsed.Host != "" || parsed.Path == "" || len(options["db"]) > 1 {
			return endpoint{}, errBadURL
		}
		at = endpoint{network: "unix", address: parsed.Path}
		database = options.Get("db")
		options.Del("db")
	case "redis", "rediss", "valkey", "valkeys":
		address, ok := tcpAddress(parsed)
		if !ok {
			return endpoint{}, errBadURL
		}
		at = endpoint{network: "tcp", address: address, useTLS: parsed.Scheme == "rediss" || parsed.Scheme == "valkeys"}
		database = strings.TrimPrefix(parsed.Path, "/")
	default:
		return endpoint{}, errBadURL
	}
	if database != "" {
		if at.database, err = strconv.Atoi(database); err != nil || at.database < 0 {
			return endpoint{}, errBadURL
		}
	}
	if len(options) > 0 {
		return endpoint{}, refuseOptions(options)
	}

	if password, hasBoth := parsed.User.Password(); hasBoth {
		at.user, at.password = parsed.User.Username(), password
	} else {
		at.password = parsed.User.Username() // as valkey-cli reads it
	}
	return at, nil
}

func tcpAddress(parsed *url.URL) (address string, ok bool) {
	port := parsed.Port()
	if port == "" {
		port = "6379"
	}
	_, err := strconv.ParseUint(port, 10, 16)
	return net.JoinHostPort(parsed.Hostname(), port), err == nil && parsed.Hostname() != ""
}

// refuseOptions names only an option that it knows, since other text may be a secret.
func refuseOptions(options url.Values) error {
	for _, known := range []struct{ option, advice string }{
		{"ssl", "for TLS, write rediss://"},
		{"tls", "for TLS, write rediss://"},
		{"skip_verify", "certificates are always checked, and SSL_CERT_FILE can name your own authority"},
		{"db", "write the database's number as the path, as in redis://host/3"},
		{"password", "write it before the host, as in redis://password@host"},
	} {
		if options.Has(known.option) {
			return fmt.Errorf("the store's URL cannot have the option %s; %s", known.option, known.advice)
		}
	}
	return errors.New("the store's URL has an option after its ?, and the only one there is, db, goes with unix://; remove it")
}
