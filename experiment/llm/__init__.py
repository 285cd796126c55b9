"""Language and vision models behind the OpenAI chat protocol, as describers and listeners."""
