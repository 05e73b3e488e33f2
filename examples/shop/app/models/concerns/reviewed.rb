module Reviewed
  extend ActiveSupport::Concern

  included do
    has_many :reviews
  end
end
