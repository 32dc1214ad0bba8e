kronket_public_headers()
