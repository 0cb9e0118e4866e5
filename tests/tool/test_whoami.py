def test_whoami_and_auth_status(lql):
    assert lql("whoami").out == lql("auth status").out
    assert lql("whoami").toon["email"] == "alice@example.com"
