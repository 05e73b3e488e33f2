require "rails/all"

module Shop
  class Application < Rails::Application
    config.load_defaults 8.1
  end
end
