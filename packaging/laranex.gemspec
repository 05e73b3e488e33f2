# frozen_string_literal: true

# build-gem lays the files out and sets the two variables.
Gem::Specification.new do |gem|
  gem.name = 'laranex'
  gem.version = ENV.fetch('LARANEX_VERSION')
  gem.platform = ENV.fetch('LARANEX_PLATFORM')
  gem.summary = "Reads a Rails app's schema and models without a boot or a database"
  gem.authors = ['The laranex authors']
  gem.license = 'MIT'
  gem.required_ruby_version = '>= 2.7'
  gem.files = %w[LICENSE README.md exe/laranex libexec/laranex]
  gem.bindir = 'exe'
  gem.executables = ['laranex']
  gem.metadata['rubygems_mfa_required'] = 'true'
end
