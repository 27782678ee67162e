package valkey

import (
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for location, want := range map[string]endpoint{
		"redis://h":                {network: "tcp", address: "h:6379"},
		"redis://[::1]:7/3":        {network: "tcp", address: "[::1]:7", database: 3},
		"rediss://u:p%2F%40@h/":    {network: "tcp", address: "h:6379", useTLS: true, user: "u", password: "p/@"},
		"redis://p@h":              {network: "tcp", address: "h:6379", password: "p"},
		"redis://:p@h":             {network: "tcp", address: "h:6379", password: "p"},
		"redis://u:@h":             {network: "tcp", address: "h:6379", user: "u"},
		"unix://p@/run/s":          {network: "unix", address: "/run/s", password: "p"},
		"unix://u:p@/run/a@b?db=2": {network: "unix", address: "/run/a@b", user: "u", password: "p", database: 2},
	} {
		if got, err := parseURL(location); got != want || err != nil {
			t.Errorf("%s is %+v (%v), want %+v", location, got, err, want)
		}
	}
}

func TestRefusedURLs(t *testing.T) {
	for location, want := range map[string]string{
		"redis://:s3cret@h?ssl=true":  "write rediss://",
		"rediss://h?skip_verify":      "always checked",
		"redis://h?db=1":              "as the path",
		"redis://h?password=s3cret":   "before the host",
		"redis://h?addr=other":        "remove it",
		"redis://h?s3cret":            "remove it",
		"unix:///s?db=1&protocol=2":   "remove it",
		"redis://h?ssl=true;s3cret":   "not valid",
		"unix:///s?db=1&db=2":         "not valid",
		"unix://run/s":                "not valid",
		"redis://":                    "not valid",
		"redis://:s3cret@:6379":       "not valid",
		"redis://h:70000":             "not valid",
		"redis://h/-1":                "not valid",
		"redis://h/1/2":               "not valid",
		"redis://s3cret/x@h":          "not valid",
		"redis://s3cret?x@h":          "not valid",
		"redis://s3cret#x@h":          "not valid",
		"redis:s3cret@h":              "not valid",
		"postgres://u:s3cret@h/state": "not valid",
	} {
		_, err := parseURL(location)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s gave %v, want an error with %q", location, err, want)
		}
	}
}
