class Customer < ApplicationRecord
  include Reviewed

  has_many :orders, dependent: :restrict_with_error

  validates :email, uniqueness: { case_sensitive: false }
end
