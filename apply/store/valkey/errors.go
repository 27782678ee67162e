package valkey

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"net"
	"strings"

	"github.com/valkey-io/valkey-go"
)

var (
	errSilent          = errors.New("no answer in time; is the server busy, or the URL wrong about TLS?")
	errPastServerLimit = errors.New("the result is larger than the server's size limit of 512 MB")
)

// notSentError is a failure to connect, so the request never left.
type notSentError struct{ error }

func (e notSentError) Unwrap() error { return e.error }

// withCause replaces err by what caused it, but keeps whether the request was sent.
func withCause(err, cause error) error {
	if _, notSent := errors.AsType[notSentError](err); notSent {
		return notSentError{cause}
	}
	return cause
}

// refusedError is a failure that we know to have written nothing, and that will not pass.
type refusedError struct{ error }

func (e refusedError) Unwrap() error { return e.error }

// replyStarts reports whether err is an error reply that starts in one of these ways.
// The library has taken "ERR " off its front.
func replyStarts(err error, starts ...string) bool {
	reply, ok := errors.AsType[*valkey.ValkeyError](err)
	if !ok {
		return false
	}
	for _, start := range starts {
		if strings.HasPrefix(reply.Error(), start) {
			return true
		}
	}
	return false
}

func isReply(err error) bool { return replyStarts(err, "") }

// isPostponement reports whether the server ran nothing, but may do so later.
func isPostponement(err error) bool {
	return replyStarts(err, "BUSY ", "LOADING ", "TRYAGAIN ", "CLUSTERDOWN ", "MASTERDOWN ", "max number of clients")
}

// isRefusal reports whether nothing was run, and asking again will not help.
func isRefusal(err error) bool {
	_, refused := errors.AsType[refusedError](err)
	return refused || replyStarts(err, "NOAUTH ", "WRONGPASS ", "NOPERM ", "DENIED ", "WRONGTYPE ", "OOM ", "READONLY ",
		"MISCONF ", "NOREPLICAS ", "MOVED ", "ASK ", "unknown command", "unknown subcommand", "Protocol error",
		"AUTH ", "invalid password", "DB index is out of range", "SELECT is not allowed")
}

// mayHaveRun reports whether the server may have run a request that failed. Any
// reply that is not known counts, since a proxy answers with an error of its own
// when it loses the server's.
func mayHaveRun(err error) bool {
	_, notSent := errors.AsType[notSentError](err)
	return !notSent && !isPostponement(err) && !isRefusal(err) && !errors.Is(err, valkey.ErrNoSlot)
}

// mayPass reports whether trying again could help.
func mayPass(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	return !isRefusal(err) && !badCertificate && !notTLS && !errors.Is(err, fs.ErrPermission)
}

// describe names the server, and keeps the password out even if the server echoes it.
// It returns nil for nil.
func (e endpoint) describe(err error) error {
	if err == nil {
		return nil
	}
	text, _, _ := strings.Cut(err.Error(), ", with args beginning with")
	if len(e.password) >= 4 { // a shorter one would be part of any message
		text = strings.ReplaceAll(text, e.password, "***")
	}
	switch {
	case replyStarts(err, "WRONGPASS ", "NOAUTH "):
		text = "authentication failed; check the user and password in the store's URL: " + text
	case replyStarts(err, "MOVED ", "ASK "):
		text = "the state is on another node of the cluster; does the user have +cluster|shards +cluster|slots +asking? " + text
	}
	return errors.New("the store at " + e.address + ": " + text)
}
